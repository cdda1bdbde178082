import { expect, test } from "vitest";
import { NO_DIALOGS } from "../../../src/core/ui/dialogs.ts";
import { neverDrawn, reduceRedraws } from "../../../src/core/ui/redraws.ts";
import { live, runs } from "../support/builders.ts";

const DRAW = [{ type: "draw" }];
const busy = runs({ live: [live(1)] });
test.each([
	["a change in the TUI", { animated: true, isStale: true }, 0, busy, busy],
	["time in the TUI", { animated: true, isStale: false }, 33, busy, busy],
	["a change for an RPC client", { animated: false, isStale: true }, 90, busy, busy],
	["time for an RPC client", { animated: false, isStale: false }, 1000, busy, busy],
	["the first run for an RPC client", { animated: false, isStale: true }, 0, busy, runs()],
	["the last run's end for an RPC client", { animated: false, isStale: true }, 0, runs(), busy],
])("the widget shows %s after its delay, and no sooner", (_, shown, delay, state, before) => {
	const effectsAfter = (ms) =>
		reduceRedraws({ ...shown, shownAt: 500 }, { type: "runsChanged", state, before, at: 500 + ms }).effects;
	expect(effectsAfter(delay)).toEqual(DRAW);
	if (delay > 0) expect(effectsAfter(delay - 1)).toEqual([]);
});

test("a change that is held back is remembered", () => {
	const event = { type: "runsChanged", state: runs({ live: [live(2)] }), before: busy, at: 10 };
	expect(reduceRedraws(neverDrawn(false), event)).toEqual({
		state: { animated: false, shownAt: 0, isStale: true },
		effects: [],
	});
});

test("a change of the gate is drawn at once, with all that was held back", () => {
	expect(reduceRedraws({ ...neverDrawn(false), isStale: true }, { type: "gateChanged", at: 5 })).toEqual({
		state: { animated: false, shownAt: 5, isStale: false },
		effects: DRAW,
	});
});

test.each([
	[{ dialogs: [{ id: 1 }] }, DRAW],
	[{ stage: "waiting" }, DRAW],
	[{ lastKeyAt: 5 }, []],
])("a queue of dialogs that changes by %j causes %j", (change, expected) => {
	const event = { type: "dialogsChanged", state: { ...NO_DIALOGS, ...change }, before: NO_DIALOGS, at: 5 };
	expect(reduceRedraws(neverDrawn(true), event).effects).toEqual(expected);
});

test("a drawing that fails is not tried again", () => {
	expect(reduceRedraws(neverDrawn(true), { type: "failed" })).toEqual({
		state: { animated: true, shownAt: 0, isStale: false },
		effects: [],
	});
});
