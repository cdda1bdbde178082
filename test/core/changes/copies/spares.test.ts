import { expect, test } from "vitest";
import { EMPTY_POOL, reducePool, spareFor } from "../../../../src/core/changes/copies/spares.ts";

const left = (run, inCopy = {}, more = {}) => ({
	type: "left",
	copy: `copy ${run}`,
	original: "/p",
	run,
	inCopy,
	...more,
});
const taken = (run) => ({ type: "taken", copy: `copy ${run}` });
const pool = (...events) => events.reduce(reducePool, EMPTY_POOL);
const SERVING = { mayHaveProcess: true };

test("a copy that a run has left is spare", () =>
	expect(spareFor(pool(left("1", { firstCommandAt: 0 })), "/p", undefined)).toEqual({
		copy: "copy 1",
		original: "/p",
		lastRun: "1",
		ranCommands: true,
	}));

test.each([
	["the oldest spare", [left("1"), left("2")], undefined, "copy 1"],
	["the copy of the run that it continues", [left("1"), left("2")], "2", "copy 2"],
	["no copy that is taken", [left("1"), left("2"), taken("1")], "1", "copy 2"],
	["no copy of another folder", [left("1", {}, { original: "/q" })], "1", undefined],
	["no copy in which a command is still running", [left("1", {}, { isBusy: true })], "1", undefined],
	["no copy in which another run may have left a process", [left("1", SERVING), left("2")], undefined, "copy 2"],
	["such a copy if it continues that run", [left("1", SERVING)], "1", "copy 1"],
	[
		"no such copy after a continuation either",
		[left("1", SERVING), taken("1"), left("2", {}, { copy: "copy 1" })],
		undefined,
		undefined,
	],
])("a run gets %s", (_, events, previous, copy) => expect(spareFor(pool(...events), "/p", previous)?.copy).toBe(copy));
