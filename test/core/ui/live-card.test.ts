import { expect, test } from "vitest";
import { latestRows, liveCardParts, rowsForRuns, rowsForSteps, stepRows } from "../../../src/core/ui/live-card.ts";
import { runRows } from "../../../src/core/ui/rows.ts";
import { live, run, runs, times } from "../support/builders.ts";
import { paint, plainScreen } from "./screen.ts";

const NOW = { now: 2000 };
const partsOf = (ids, state, rows = 40, width = 80) =>
	liveCardParts(ids, state, plainScreen(width), { rows, isFullscreen: false }, NOW);

test("a run that is alone shows its steps and no row", () => {
	expect(partsOf(["1"], runs({ live: [live(1)] }))).toEqual([
		{ live: live(1), room: 26, width: 80, callSize: 64_000, isAlone: true },
	]);
});

test("of several runs each has a row, and those at work have steps under it", () => {
	const state = runs({ ended: [run(1)], live: [live(2), live(3, { status: "queued" })] });
	const [first, second, third] = runRows([run(1), ...state.live.map((each) => each.run)], state, plainScreen(80), NOW);
	expect(partsOf(["1", "2", "3", "9"], state, 25)).toEqual([
		first,
		second,
		{ live: live(2), room: 6, width: 78, callSize: 8000, isAlone: false },
		third,
	]);
});

test("a low terminal has no steps, and counts the runs that it leaves out", () => {
	const all = times(8, (index) => live(index + 1));
	const parts = partsOf(
		all.map((each) => each.run.id),
		runs({ live: all }),
		20,
	);
	expect(parts).toHaveLength(7);
	expect(parts.at(-1)).toEqual({ text: "  +2 more · /fleet", tone: "dim" });
});

test.each([
	["alone in fullscreen can be scrolled", 40, true, 1, 1, 200],
	["alone otherwise fits the screen", 40, false, 1, 1, 26],
	["alone on a tiny screen still shows something", 10, false, 1, 1, 6],
	["among three shares the screen", 40, true, 3, 3, 7],
	["among three gets at most eight rows", 40, true, 3, 1, 8],
	["among ten leaves room for the widget", 50, true, 10, 3, 7],
	["among too many gets no steps", 40, true, 30, 8, 0],
])("a run that is %s", (_, rows, isFullscreen, listed, working, expected) => {
	expect(rowsForSteps({ rows, isFullscreen }, listed, working)).toBe(expected);
});

test("a live card lists as many runs as fit the screen, and at least six", () => {
	expect([40, 10].map((rows) => rowsForRuns({ rows, isFullscreen: true }))).toEqual([21, 6]);
});

const TEXT = ["t1", "t2", "t3"];
const CALL = ["", "$ call", "o1", "o2", "o3"];
const stepsOf = (items) => ({
	length: items.length,
	rowsOf: (index) => items[index],
	isCall: (index) => items[index] === CALL,
});

test.each([
	["all steps that fit are whole", [TEXT, CALL], 9, [...TEXT, ...CALL]],
	["a call that just fits is whole", [TEXT, CALL], 5, CALL],
	["text keeps its end", [TEXT, CALL], 7, ["t2", "t3", ...CALL]],
	["a call keeps its title and its end", [CALL, TEXT], 7, ["", "$ call", "…", "o3", ...TEXT]],
	["a call with little room keeps its start", [CALL], 3, ["$ call", "o1", "o2"]],
])("%s", (_, items, room, expected) => {
	expect(latestRows(stepsOf(items), room, "…")).toEqual(expected);
});

test("of a million steps, only the latest are asked for their rows", () => {
	const asked = [];
	function rowsOf(index) {
		asked.push(index);
		return ["row"];
	}
	latestRows({ ...stepsOf([]), length: 1e6, rowsOf }, 2, "…");
	expect(asked).toEqual([999_999, 999_998]);
});

test("a run that is alone keeps its blank rows", () => {
	expect(stepRows(stepsOf([CALL]), { room: 4, isAlone: true }, paint)).toEqual(["", "$ call", "dim: …", "o3"]);
});

test("one of several runs is indented, and loses rows that hold only colour and spaces", () => {
	const steps = { ...stepsOf([["\x1b[42m  \x1b[0m", ...CALL]]), isCall: () => true };
	expect(stepRows(steps, { room: 3, isAlone: false }, paint)).toEqual(["  $ call", "  dim: …", "  o3"]);
});

test("the runs that are at work share the room for steps", () => {
	const parts = partsOf(["1", "2"], runs({ live: [live(1), live(2)] }), 25);
	expect(parts.flatMap(({ room }) => room ?? [])).toEqual([4, 4]);
});
