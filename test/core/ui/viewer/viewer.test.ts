import { expect, test } from "vitest";
import { NO_CHANGES } from "../../../../src/core/changes/summary.ts";
import {
	coverScreen,
	diffList,
	viewerBodyHeight,
	viewerHeading,
	viewerHints,
	viewerRule,
} from "../../../../src/core/ui/viewer/frame.ts";
import { TOP } from "../../../../src/core/ui/viewer/scrolling.ts";
import { reduceViewer, runInView } from "../../../../src/core/ui/viewer/viewer.ts";
import { live, run, runs } from "../../support/builders.ts";
import { paint, plainScreen, wrap } from "../screen.ts";

const LIVE = { run: live(2).run, live: live(2) };
const ENDED = { run: run(2) };
const HELD = { run: run(2, { changes: { ...NO_CHANGES, held: true } }) };
const VIEW = { id: "2", anchor: { item: 9, rowsUp: 2 } };
const DIFF = { ...VIEW, diff: [] };
const LAST_PROMPT = { diff: [] };
const LOADING = { diff: [{ text: "Reading the changes…", tone: "dim" }], anchor: TOP };
const FACTS = { ids: ["1", "2", "3"], height: 10, shown: { item: 5, rowsUp: 1 } };
const press = (viewer, key, subject = LIVE, isRepeat = false) =>
	reduceViewer(viewer, { type: "pressed", key, isRepeat, facts: { ...FACTS, ...subject } });
const close = (command) => [{ type: "close", command }];

test.each([
	["up", { item: 5, rowsUp: 2 }],
	["down", { item: 5, rowsUp: 0 }],
	["pageUp", { item: 5, rowsUp: 10 }],
	["pageDown", { item: 5, rowsUp: -8 }],
	["home", TOP],
	["end", undefined],
])("%s scrolls from what is on the screen", (key, anchor) => {
	expect(press(DIFF, key)).toEqual({ state: { ...DIFF, anchor }, effects: [] });
});

test("the wheel scrolls, and a view that reaches the end follows it", () => {
	const wheel = { type: "scrolled", shown: FACTS.shown, rowsUp: 3 };
	expect(reduceViewer(VIEW, wheel).state).toEqual({ id: "2", anchor: { item: 5, rowsUp: 4 } });
	expect(reduceViewer(VIEW, { type: "reachedEnd" }).state).toEqual({ id: "2" });
});

test.each([
	["2", "left", "1"],
	["2", "right", "3"],
	["1", "left", "3"],
	["3", "right", "1"],
	[undefined, "left", "3"],
	[undefined, "right", "1"],
])("from run %s, %s goes to the end of the transcript of run %s", (id, key, next) => {
	expect(press({ ...DIFF, id, expanded: true }, key).state).toEqual({ id: next, expanded: true });
});

test.each(["left", "right"])("%s does nothing in a conversation without runs", (key) => {
	expect(press(LAST_PROMPT, key, { ids: [] }).state).toEqual(LAST_PROMPT);
});

test.each([
	["escape", VIEW, LIVE, VIEW, close()],
	["ctrl+c", VIEW, LIVE, VIEW, close()],
	["q", VIEW, LIVE, VIEW, close()],
	["q", DIFF, LIVE, { id: "2" }, []],
	["q", LAST_PROMPT, {}, LAST_PROMPT, close()],
	["d", VIEW, LIVE, { id: "2", ...LOADING }, [{ type: "loadDiff", run: LIVE.run }]],
	["d", DIFF, LIVE, { id: "2" }, []],
	["d", LAST_PROMPT, {}, LOADING, [{ type: "loadDiff" }]],
	["e", VIEW, LIVE, { ...VIEW, expanded: true }, []],
	["ctrl+o", { ...VIEW, expanded: true }, LIVE, { ...VIEW, expanded: false }, []],
	["s", VIEW, LIVE, { ...VIEW, prompt: "steer" }, []],
	["b", VIEW, LIVE, VIEW, [{ type: "background", id: "2" }]],
	["x", VIEW, LIVE, { ...VIEW, prompt: "stop" }, []],
	["x", { ...VIEW, prompt: "stop" }, LIVE, VIEW, [{ type: "stop", id: "2" }]],
	["q", { ...VIEW, prompt: "stop" }, LIVE, VIEW, []],
	["x", VIEW, HELD, { ...VIEW, prompt: "discard" }, []],
	["x", { ...VIEW, prompt: "discard" }, HELD, VIEW, close({ type: "discard", run: HELD.run })],
	["a", VIEW, HELD, VIEW, close({ type: "apply", run: HELD.run })],
	["u", VIEW, ENDED, VIEW, close({ type: "undo", run: ENDED.run })],
	["u", LAST_PROMPT, {}, LAST_PROMPT, close({ type: "undo" })],
	["r", VIEW, ENDED, VIEW, close({ type: "redo" })],
])("the key %s does its job (%#)", (key, viewer, subject, state, effects) => {
	expect(press(viewer, key, subject)).toEqual({ state, effects });
});

test.each([
	["a live run", { ...HELD, live: live(2) }, "aurz"],
	["an ended run", ENDED, "sbxa"],
	["held work", HELD, "sbu"],
	["the last prompt", {}, "sbxa"],
])("keys that make no sense for %s do nothing", (_, subject, keys) => {
	for (const key of keys) expect(press(VIEW, key, subject)).toEqual({ state: VIEW, effects: [] });
});

test("holding x down does not stop a run", () => {
	const asking = { ...VIEW, prompt: "stop" };
	expect(press(asking, "x", LIVE, true)).toEqual({ state: asking, effects: [] });
});

test("the second x does not discard the work of a run that ended after the first", () => {
	expect(press({ ...VIEW, prompt: "stop" }, "x", HELD).effects).toEqual([{ type: "stop", id: "2" }]);
});

const leave = (more) => reduceViewer({ ...VIEW, prompt: "steer" }, { type: "fieldLeft", ...more });

test("a message goes to the live run, and the view follows it", () => {
	expect(leave({ text: "Hi", live: live(2) })).toEqual({
		state: { id: "2" },
		effects: [{ type: "steer", id: "2", text: "Hi" }],
	});
});

test.each([
	["the user pressed Esc", {}],
	["it is blank", { text: " ", live: live(2) }],
	["the run has ended", { text: "Hi" }],
	["the run is ending", { text: "Hi", live: live(2, {}, { ending: { status: "completed" } }) }],
])("no message is sent if %s", (_, more) => {
	expect(leave(more)).toEqual({ state: VIEW, effects: [] });
});

const loaded = (viewer, patch) => reduceViewer(viewer, { type: "diffLoaded", id: "2", patch }).state;

test("the viewer can open on a diff", () => {
	expect(reduceViewer({}, { type: "diffWanted" })).toEqual({ state: LOADING, effects: [{ type: "loadDiff" }] });
});

test("a diff is coloured by its first column, and shown from the top", () => {
	const { diff, anchor } = loaded(DIFF, "@@\n a\n-b\n+c");
	expect(diff.map(({ text, tone }) => `${tone}:${text}`)).toEqual(["dim:@@", "text: a", "error:-b", "success:+c"]);
	expect(anchor).toBe(TOP);
});

test("a huge line of a diff is split, and keeps its colour", () => {
	const { diff } = loaded(DIFF, `+${"x".repeat(4000)}`);
	expect(diff.map(({ text, tone }) => `${tone}:${text.length}`)).toEqual(["success:4000", "success:1"]);
});

test("a diff that comes after the user has moved on is dropped", () => {
	expect(loaded(VIEW, "+a")).toBe(VIEW);
	expect(loaded({ ...DIFF, id: "3" }, "+a").diff).toEqual([]);
});

test("a failure is shown", () => {
	expect(reduceViewer(VIEW, { type: "failed", error: "No git." }).state).toEqual({
		id: "2",
		diff: [{ text: "No git.", tone: "error" }],
		anchor: TOP,
	});
});

const MOVES = "←→ runs · ↑↓ scroll";

test.each([
	[VIEW, LIVE, `esc · s steer · x stop · b background · d diff · e expand · ${MOVES}`, "dim"],
	[DIFF, { ...LIVE, live: live(2, { background: true }) }, `esc · s steer · x stop · d transcript · ${MOVES}`, "dim"],
	[VIEW, { ...LIVE, live: live(2, {}, { approvals: ["bash"] }) }, "needs approval: esc to answer", "warning"],
	[{ ...VIEW, expanded: true }, ENDED, `esc · u undo · d diff · e fold · ${MOVES}`, "dim"],
	[DIFF, { run: run(2, { undone: true }) }, `esc · r redo · d transcript · ${MOVES}`, "dim"],
	[DIFF, HELD, `esc · a apply · x discard · d transcript · ${MOVES}`, "dim"],
	[LAST_PROMPT, {}, `esc · u undo · r redo · ${MOVES}`, "dim"],
	[{ ...VIEW, prompt: "stop" }, LIVE, "x again stops run 2", "warning"],
	[{ ...VIEW, prompt: "discard" }, HELD, "x again discards the work of run 2", "warning"],
])("the hints name the keys that work (%#)", (viewer, subject, text, tone) => {
	expect(viewerHints(viewer, subject, 100)).toEqual({ text, tone });
});

test("a narrow screen loses whole hints", () => {
	expect([21, 22].map((width) => viewerHints(VIEW, LIVE, width).text)).toEqual([
		"esc · s steer",
		"esc · s steer · x stop",
	]);
});

test.each([
	[VIEW, LIVE, "── 3 runs ────────────────"],
	[DIFF, ENDED, "── diff · 3 runs ─────────"],
	[DIFF, LIVE, "── diff so far · 3 runs ──"],
])("the rule says what is in view (%#)", (viewer, subject, text) => {
	expect(viewerRule(viewer, subject, 3, 26)).toEqual({ text, tone: "dim" });
});

test("the heading is the row of the run in view, over a rule that counts all runs", () => {
	const screen = { width: 20, measure: (text) => text.length, truncate: (text, most) => text.slice(0, most) };
	const state = runs({ ended: [run(1)], live: [live(2)] });
	const heading = (inView) => viewerHeading({}, inView, state, screen, 100).map(({ text }) => text);
	expect(heading({})).toEqual(["Changes of the last prompt", "── 2 runs ──────────"]);
	expect(heading({ run: live(2).run })[0]).toBe("⠙ 2  thinking");
});

test.each([
	[24, 21],
	[2, 1],
])("a terminal of %d rows leaves %d for the body", (rows, expected) => {
	expect(viewerBodyHeight(rows)).toBe(expected);
});

test("the run in view is found as it is now", () => {
	expect(runInView(VIEW, runs({ live: [live(1), live(2)] }))).toEqual(LIVE);
});

test("a diff's lines are wrapped, coloured and cleared of escape codes", () => {
	const list = diffList([{ text: "+ab\x1b[2Jcd", tone: "success" }], 3, wrap, paint);
	expect(list.length).toBe(1);
	expect(list.rowsOf(0)).toEqual(["success:+ab", "success:cd"]);
	expect(list.rowsOf(1)).toEqual([""]);
});

test("the viewer covers the whole screen, with its keys on the last row", () => {
	const parts = { heading: ["h"], body: ["wider"], footer: ["f"] };
	expect(coverScreen(parts, 3, plainScreen(3))).toEqual(["h  ", "wider", "   ", "   ", "f  "]);
});
