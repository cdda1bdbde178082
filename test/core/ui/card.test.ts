import { expect, test } from "vitest";
import { NO_CHANGES } from "../../../src/core/changes/summary.ts";
import { receiptOf } from "../../../src/core/delegate/receipt.ts";
import { detailsOf } from "../../../src/core/delegate/result.ts";
import {
	backgroundRows,
	callSummary,
	cardColour,
	detailBlocks,
	listedRuns,
	outcomeLines,
	resultParts,
	runsToShow,
	textRows,
} from "../../../src/core/ui/card.ts";
import { runRows } from "../../../src/core/ui/rows.ts";
import { live, run, runs, sample, times } from "../support/builders.ts";
import { plainScreen, wrap } from "./screen.ts";

const file = (path) => ({ path, kind: "modified", lines: [1, 2] });
const changed = (more) => ({ changes: { ...NO_CHANGES, ...more } });

test.each([
	[{}, []],
	[changed({}), []],
	[
		changed({ edited: sample([file("a")]), commanded: sample([file("b")]) }),
		["dim:  2 files changed: a +1 −2, b +1 −2"],
	],
	[
		changed({
			edited: sample(
				times(5, (n) => ({ path: `${n}`, kind: "modified" })),
				9,
			),
		}),
		["dim:  9 files changed: 0, 1, 2, 3, 5 more"],
	],
	[changed({ unattributed: sample([], 2) }), ["dim:  2 files changed, author unknown"]],
	[
		changed({ commits: sample([{ hash: "0123456789", subject: "Fix\x1b[2J" }], 2) }),
		["dim:  committed 0123456 Fix, 1 more"],
	],
	[changed({ held: true }), ["warning:  held: /fleet apply 1 or /fleet discard 1"]],
	[{ blocked: sample(["$ rm (No)", "$ dd (No)"], 3) }, ["warning:  3 calls refused: $ rm (No); $ dd (No)"]],
	[{ verify: "make", checks: 1, checkPassed: true }, ["success:  check passed: make"]],
	[{ verify: "make", checks: 3 }, ["error:  check failed: make"]],
	[{ verify: "make\ntest" }, ["warning:  check not run: make test"]],
])("a run's outcome is told however it ended (%#)", (facts, expected) => {
	for (const status of ["completed", "failed", "cancelled"]) {
		expect(outcomeLines(run(1, { ...facts, status })).map(({ text, tone }) => `${tone}:${text}`)).toEqual(expected);
	}
});

test("an expanded card has the task, the answer, the model and the receipt", () => {
	const ended = run(1, { model: "p/a", thinking: "low" });
	expect(detailBlocks(ended)).toEqual([
		{ type: "user", text: "Fix it" },
		{ type: "text", text: "Done." },
		{ type: "note", text: `model: p/a, thinking low\n${receiptOf(ended)}`, tone: "dim" },
	]);
	expect(detailBlocks(run(1)).at(-1).text).toMatch(/^model: unknown\n/);
});

test("a run that a result does not deliver is said to be in the background", () => {
	expect(backgroundRows(detailsOf([run(1), live(2).run]))).toEqual([
		{ text: "▸ 2 worker moved to the background", tone: "dim" },
	]);
});

test("details of another shape list no runs", () => {
	expect([undefined, { runs: [{ id: 1 }] }].map(listedRuns)).toEqual([[], []]);
});

test("each run of a result has its row and its outcome, cut to the screen", () => {
	const ended = [run(1, { verify: "npm run a-long-check" }), run(2)];
	const [first, second] = runRows(ended, runs(), plainScreen(20), { now: 0 });
	expect(resultParts(ended, runs(), plainScreen(20), false)).toEqual([
		first,
		{ text: "  check not run: npm", tone: "warning" },
		second,
	]);
});

test("an expanded result has each run's details and an empty line under its row", () => {
	expect(resultParts([run(1)], runs(), plainScreen(80), true).slice(1)).toEqual([
		{ type: "user", text: "Fix it" },
		{ type: "reply", message: { content: [{ type: "text", text: "Done." }] } },
		{ type: "note", text: `\nmodel: unknown\n${receiptOf(run(1))}`, tone: "dim" },
		{ text: "", tone: "text" },
	]);
});

test("a result without runs shows eight rows of its text until it is expanded", () => {
	const content = [{ type: "text", text: "\x1b[2J0123456789" }];
	expect(textRows(content, false, 1, wrap)).toEqual([..."01234567"]);
	expect(textRows(content, true, 1, wrap)).toEqual([..."0123456789"]);
});

test("a card keeps its list of runs until one of them changes", () => {
	const shown = [run(1), run(2)];
	const toShow = (...ended) => runsToShow(["1", "2"], new Map(ended.map((each) => [each.id, each])), shown);
	const undone = run(2, { undone: true });
	expect(toShow(...shown, run(3))).toBe(shown);
	expect(toShow(shown[0], undone)).toEqual([shown[0], undone]);
	expect(toShow(shown[0])).toEqual([shown[0]]);
});

test.each([
	[18, "scout: Lo"],
	[5, ""],
])("the heading of a card %d columns wide leaves room for the tool's name", (width, expected) => {
	expect(callSummary({ agent: "scout", task: "Look" }, plainScreen(width))).toBe(expected);
});

test.each([
	[{ isPartial: true, isError: true }, "toolPendingBg"],
	[{ isPartial: false, isError: true }, "toolErrorBg"],
	[{ isPartial: false, isError: false }, "toolSuccessBg"],
])("a call with %j is drawn on %s", (call, expected) => {
	expect(cardColour(call)).toBe(expected);
});
