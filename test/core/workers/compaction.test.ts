import { expect, test } from "vitest";
import { mayCompact, NO_COMPACTION, reduceCompaction, wasCutOff } from "../../../src/core/workers/compaction.ts";

const after = (...events) => events.reduce(reduceCompaction, NO_COMPACTION);

test.each([
	[[], true],
	[["started"], false],
	[["started", "awaited"], false],
	[["started", "replied", "awaited"], false],
	[["started", "awaited", "replied"], true],
])("after %j, whether an extension may compact is %s", (events, expected) => {
	expect(mayCompact(after(...events))).toBe(expected);
});

test.each([
	[["started"], "guard", true],
	[["started"], undefined, false],
	[["started", "awaited"], "guard", false],
	[[], "error", false],
])("after %j, whether an answer with the cause %s was cut off is %s", (events, cause, expected) => {
	expect(wasCutOff(after(...events), { text: "", cause })).toBe(expected);
});
