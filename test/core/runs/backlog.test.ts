import { expect, test } from "vitest";
import { NO_BACKLOG, reduceBacklog } from "../../../src/core/runs/backlog.ts";
import { notSavedNotice } from "../../../src/core/runs/records.ts";

const added = (write) => ({ type: "added", write });
const write = (content) => ({ type: "write", write: content });
const WRITTEN = { type: "written" };
const WAITED = { type: "waited" };
const FAILED = { type: "failed", effect: "write", error: "full" };
const WAIT = { type: "wait", ms: 100 };
const WARN = { type: "warn", text: notSavedNotice("full") };
const lastStep = (...events) => events.reduce(({ state }, event) => reduceBacklog(state, event), { state: NO_BACKLOG });

test.each([
	["a write is made at once", [added("a")], [write("a")]],
	["a write waits for the one before it", [added("a"), added("b")], []],
	["the next write follows", [added("a"), added("b"), WRITTEN], [write("b")]],
	["a failure is told, and waited out", [added("a"), FAILED], [WARN, WAIT]],
	["the write that failed is tried first", [added("a"), FAILED, added("b"), WAITED], [write("a")]],
	[
		"a failure is not told again before all is written",
		[added("a"), added("b"), FAILED, WAITED, WRITTEN, FAILED],
		[WAIT],
	],
	["a failure after that is told", [added("a"), FAILED, WAITED, WRITTEN, added("b"), FAILED], [WARN, WAIT]],
	["a warning that fails starts no second wait", [added("a"), FAILED, { ...FAILED, effect: "warn" }], []],
])("%s", (_, events, effects) => {
	expect(lastStep(...events).effects).toEqual(effects);
});

test("nothing is left once all is written", () => {
	expect(lastStep(added("a"), WRITTEN)).toEqual({ state: { writes: [], hasWarned: false }, effects: [] });
});
