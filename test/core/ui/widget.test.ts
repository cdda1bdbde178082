import { test } from "@fast-check/vitest";
import * as fc from "fast-check";
import { expect } from "vitest";
import { NO_CHANGES } from "../../../src/core/changes/summary.ts";
import { project } from "../../../src/core/gate/projection.ts";
import type { Run } from "../../../src/core/runs/run.ts";
import type { Runs } from "../../../src/core/runs/state.ts";
import { allRuns } from "../../../src/core/runs/state.ts";
import { looksSame } from "../../../src/core/ui/redraws.ts";
import { runRows } from "../../../src/core/ui/rows.ts";
import { mostPressing, widgetLines } from "../../../src/core/ui/widget.ts";
import { screenOf } from "../../../src/shell/ui/screen.ts";
import { awkwardText, live, run, runs, sample, situation, times } from "../support/builders.ts";

const NOW = 24_000;
const PROJECTION = { engaged: true, active: [], policy: "", label: "idle" };
const widget = (state: Runs, width = 80) =>
	widgetLines(PROJECTION, state, screenOf(width), { now: NOW }).map(({ text }) => text);
const rows = (state: Runs, width = 80) => runRows(allRuns(state), state, screenOf(width), { now: NOW });
const doing = (detail: string, since = NOW) => ({ activity: [{ call: "a", detail, since }] });
const BUSY = runs({
	ended: [run(1, { task: "Fix auth", cost: 0.008, changes: { ...NO_CHANGES, edited: sample([], 1), lines: [1, 1] } })],
	live: [
		live(2, { task: "Fix cart", cost: 0.006 }, doing("$ npm test", 7000)),
		live(3, { task: "Fix mail", cost: 0.004 }, { approvals: ["bash"] }),
	],
});

test("an idle fleet shows only the label", () => {
	expect(widgetLines(project(situation()), runs({ ended: [run(1)] }), screenOf(80), { now: NOW })).toEqual([
		{ text: "orchestrator: engaged · fleet: scout, worker", tone: "dim" },
	]);
});

test("live runs get a summary and a row each", () => {
	expect(widget(BUSY)).toEqual([
		"orchestrator: engaged · fleet: 2 running, 1 done · $0.018",
		"√ 1 worker  Fix auth  1 file +1 −1          14s  $0.008",
		"▸ 2 worker  Fix cart  $ npm test (17s)      23s  $0.006",
		"? 3 worker  Fix mail  needs approval: bash  23s  $0.004",
	]);
});

test.each([
	[72, "? 3 worker  Fix mail  needs approval: bash  23s  $0.004"],
	[71, "? 3 worker  Fix mail  needs approval: bash  23s"],
	[60, "? 3 worker  Fix mail  needs approval: bash  23s"],
	[59, "? 3 worker  Fix mail  needs approval: bash"],
	[44, "? 3 worker  Fix mail  needs approval: bash"],
	[43, "? 3  Fix mail  needs approval: bash"],
	[32, "? 3  Fix mail  needs approval: …"],
	[31, "? 3  needs approval: bash"],
])("at width %i a row drops columns to %j", (width, row) => {
	expect(widget(BUSY, width)[3]).toBe(row);
});

test("long cells share the width, and numbers line up on the right", () => {
	const long = { agent: "a".repeat(40), task: "t".repeat(90), cost: 120, startedAt: -600_000 };
	expect(rows(runs({ live: [live(9), live(10, long, doing("d".repeat(90)))] }), 100).map(({ text }) => text)).toEqual([
		`▸  9 ${"worker".padEnd(19)}  ${"Fix it".padEnd(22)}  ${"thinking".padEnd(33)}     23s   $0.000`,
		`▸ 10 ${"a".repeat(18)}…  ${"t".repeat(21)}…  ${"d".repeat(32)}…  10m24s  $120.00`,
	]);
});

test.each<[string, string, Partial<Runs>]>([
	["· 1  queued", "dim", { live: [live(1, { status: "queued" })] }],
	["▸ 1  rate limit", "accent", { live: [live(1, {}, { waiting: "rate limit" })] }],
	["· 1  rate limit", "dim", { live: [live(1, { status: "queued" }, { waiting: "rate limit" })] }],
	["▸ 1  thinking", "accent", { live: [live(1)] }],
	["▸ 1  read a", "accent", { live: [live(1, {}, doing("read a", NOW - 1999))] }],
	["▸ 1  read a (2s)", "accent", { live: [live(1, {}, doing("read a", NOW - 2000))] }],
	["▸ 1  ending", "accent", { live: [live(1, {}, { ending: { status: "completed" } })] }],
	["? 1  needs approval: edit", "warning", { live: [live(1, {}, { approvals: ["edit"] })] }],
	["√ 1  no tool calls", "success", { ended: [run(1)] }],
	["√ 1  2 tool calls", "success", { ended: [run(1, { toolCalls: 2, changes: NO_CHANGES })] }],
	[
		"√ 1  3 files +4 −5",
		"success",
		{ ended: [run(1, { changes: { ...NO_CHANGES, edited: sample([], 1), commanded: sample([], 2), lines: [4, 5] } })] },
	],
	[
		"√ 1  2 files, author unknown",
		"success",
		{ ended: [run(1, { changes: { ...NO_CHANGES, unattributed: sample([], 2) } })] },
	],
	[
		"√ 1  held: 1 file +0 −0",
		"success",
		{ ended: [run(1, { changes: { ...NO_CHANGES, edited: sample([], 1), held: true } })] },
	],
	["√ 1  undone", "success", { ended: [run(1, { undone: true })] }],
	["× 1  failed: why", "error", { ended: [run(1, { status: "failed", reason: "why" })] }],
	["■ 1  stopped: why", "warning", { ended: [run(1, { status: "stopped", reason: "why" })] }],
	["⊘ 1  cancelled: why", "dim", { ended: [run(1, { status: "cancelled", reason: "why" })] }],
])("a row can read %j", (text, tone, state) => {
	expect(rows(runs(state), 31)).toEqual([{ text, tone }]);
});

test("a subagent's summary says that it is one", () => {
	const [summary] = widgetLines({ ...PROJECTION, engaged: false, subagent: true }, BUSY, screenOf(80), { now: NOW });
	expect(summary.text).toBe("orchestrator: auto (subagent) · fleet: 2 running, 1 done · $0.018");
});

test("only a working run spins", () => {
	const marks = (now: number) =>
		widgetLines(PROJECTION, BUSY, screenOf(80), { now, animated: true })
			.slice(1)
			.map(({ text }) => text[0])
			.join("");
	expect([0, 250, 1100].map(marks)).toEqual(["√⠋?", "√⠹?", "√⠙?"]);
});

const titles = (width: number, ...tasks: string[]) =>
	rows(runs({ live: tasks.map((task, index) => live(index + 1, { task })) }), width).map(
		({ text }) => text.split(/ {2,}/)[1],
	);
const OPENING = "You are working in a large repository. Review the file src/";

test("tasks that begin alike show the word where they differ", () => {
	expect(titles(60, `${OPENING}mail.ts`, "Other", `${OPENING}main.ts`)).toEqual(["…mail.ts", "Other", "…main.ts"]);
	expect(titles(43, `${"x".repeat(90)}1`, `${"x".repeat(90)}2`)).toEqual(["…1", "…2"]);
});

test("tasks that are the same, or differ in view, show their start", () => {
	expect(titles(43, OPENING, OPENING)).toEqual(["You are worki…", "You are worki…"]);
	expect(titles(43, `Do A. ${OPENING}`, `Do B. ${OPENING}`)).toEqual([
		expect.stringMatching(/^Do A/),
		expect.stringMatching(/^Do B/),
	]);
});

test("five rows at most, in order of id, go to the runs that need attention, and the rest are counted", () => {
	const statuses = ["completed", "cancelled", "completed", "stopped", "failed"] as const;
	const ended = statuses.map((status, index) => run(index + 1, { status }));
	const state = runs({
		recentFrom: 1,
		ended,
		owed: ended,
		live: [live(6, { status: "queued" }), live(7), live(8), live(9), live(10, {}, { approvals: ["bash"] })],
	});
	const [summary, ...rest] = widget(state, 120);
	expect(summary).toBe(
		"orchestrator: engaged · fleet: 4 running, 1 queued, 1 done, 1 failed, 1 stopped, 1 cancelled · $0.000",
	);
	expect(rest.map((text) => text.slice(0, 4))).toEqual(["■  4", "×  5", "▸  7", "▸  8", "? 10", "  +4"]);
	expect(rest.at(-1)).toBe("  +4 more · /fleet");
	const delivered = widget({ ...state, owed: [], live: state.live.slice(1) }, 120).slice(1, -1);
	expect(delivered.map((text) => text.slice(0, 4))).toEqual(["×  5", "▸  7", "▸  8", "▸  9", "? 10"]);
	expect(widget(runs({ live: times(5, (index) => live(index + 1)) }))).toHaveLength(6);
});

test("queued runs come before completed ones, and those before cancelled ones", () => {
	const ended = [run(1, { status: "cancelled" }), run(2), run(3)];
	const state = runs({ ended, live: [live(4), live(5), live(6, { status: "queued" }), live(7, { status: "queued" })] });
	expect(
		widget(state)
			.slice(1, -1)
			.map((text) => text[2]),
	).toEqual(["2", "4", "5", "6", "7"]);
});

test("a waiting dialog names the command and the key that open it, within 50 columns", () => {
	expect(widgetLines(PROJECTION, BUSY, screenOf(50), { now: NOW, dialogWaits: true }).at(-1)).toEqual({
		text: "  /fleet answer or alt+a opens the approval",
		tone: "warning",
	});
});

test("the run whose dialog is up always has a row, and the others wait to ask", () => {
	const state = runs({ live: times(7, (index) => live(index + 1, {}, { approvals: ["bash"] })) });
	const lines = widgetLines(PROJECTION, state, screenOf(31), { now: NOW, asker: "7" });
	expect(lines.slice(1, -1).map(({ text }) => text)).toEqual([
		...times(4, (index) => `? ${index + 1}  waits to ask: bash`),
		"? 7  needs approval: bash",
	]);
});

const withFirstLive = (change) => ({ ...BUSY, live: [{ ...BUSY.live[0], ...change }, BUSY.live[1]] });

test("a streamed piece changes nothing that the widget shows", () => {
	expect(looksSame(withFirstLive({ silentSince: 5 }), BUSY)).toBe(true);
});

test.each([
	["a run's facts", withFirstLive({ run: run(2) })],
	["a run's calls", withFirstLive({ activity: [] })],
	["a run's approvals", withFirstLive({ approvals: ["edit"] })],
	["what a run waits for", withFirstLive({ waiting: "rate limit" })],
	["a run's ending", withFirstLive({ ending: { status: "failed" } })],
	["the live runs", { ...BUSY, live: BUSY.live.slice(0, 1) }],
	["the ended runs", { ...BUSY, ended: [] }],
	["the results that are owed", { ...BUSY, owed: BUSY.ended }],
])("a change of %s shows in the widget", (_, state) => {
	expect(looksSame(state, BUSY)).toBe(false);
});

test("tasks that differ only far from their start are not searched to the end", () => {
	const long = "word ".repeat(800);
	expect(titles(43, `${long}1`, `${long}2`)).toEqual(["word word wor…", "word word wor…"]);
});

const facts: fc.Arbitrary<Partial<Run>> = fc.record({ agent: awkwardText, task: awkwardText, reason: awkwardText });

test.prop([
	fc.array(fc.tuple(facts, awkwardText, fc.nat(2)), { maxLength: 6 }),
	fc.oneof(fc.integer({ min: 1, max: 12 }), fc.integer({ min: 1, max: 130 })),
])("no line is wider than the screen or holds a control character", (entries, width) => {
	const state = runs({
		ended: entries.flatMap(([more, , kind], id) => (kind === 0 ? run(id, more) : [])),
		live: entries.flatMap(([more, text, kind], id) =>
			kind === 0 ? [] : live(id, more, kind === 1 ? doing(text, 0) : { approvals: [text] }),
		),
	});
	expect(widget(state, width).filter((text) => screenOf(width).measure(text) > width || /\p{Cc}/u.test(text))).toEqual(
		[],
	);
});

test("wide characters fit at every width from 1 up", () => {
	const state = runs({
		live: [live(1, { agent: "探索者", task: "修正😀👨‍👩‍👧".repeat(4) }, doing("$ 試験🇯🇵".repeat(4)))],
	});
	const tooWide = (width: number) => widget(state, width).some((text) => screenOf(width).measure(text) > width);
	expect(times(80, (index) => index + 1).filter(tooWide)).toEqual([]);
});

test("tasks that differ in two places all get different titles", () => {
	const tasks = ["cart", "mail"].flatMap((name) =>
		["security", "speed"].map((aim) => `${OPENING}${name}/index.ts and report on its ${aim}`),
	);
	expect(titles(80, ...tasks)).toEqual(["…cart…security", "…cart…speed", "…mail…security", "…mail…speed"]);
});

test("titles leave room for a longer activity only while a run is live", () => {
	const task = "Fix the sum in sum.js so that it adds";
	expect(rows(runs({ ended: [run(1, { task })] }), 50)[0].text).toBe(
		"√ 1 worker  Fix the sum in sum.js …  no tool calls",
	);
	expect(rows(runs({ live: [live(1, { task })] }), 50)[0].text).toBe("▸ 1 worker  Fix the sum i…  thinking");
});

test("ids, times and costs line up on the right", () => {
	const state = runs({ ended: [run(9, { endedAt: 2000, cost: 1 }), run(10, { endedAt: 75_000, cost: 12 })] });
	expect(rows(state).map(({ text }) => text)).toEqual([
		"√  9 worker  Fix it  no tool calls     1s   $1.00",
		"√ 10 worker  Fix it  no tool calls  1m14s  $12.00",
	]);
});

test("an ended run's title keeps to the room that the live runs beside it leave", () => {
	const state = runs({
		ended: [run(1, { task: "Fix the sum in sum.js so that it adds" })],
		live: [live(2, { task: "Look" })],
	});
	expect(rows(state, 50)[0].text).toBe("√ 1 worker  Fix the sum i…  no tool calls");
});

test("a run that waits to ask, and then a failure, come before the runs at work", () => {
	const failed = run(1, { status: "failed" });
	const state = runs({ ended: [failed], owed: [failed], live: [live(2), live(3, {}, { approvals: ["bash"] })] });
	const chosen = (most) => mostPressing(allRuns(state).toReversed(), most, state, undefined).map(({ id }) => id);
	expect(chosen(1)).toEqual(["3"]);
	expect(chosen(2)).toEqual(["3", "1"]);
});
