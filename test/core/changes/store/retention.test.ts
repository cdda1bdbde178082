import { expect, test } from "vitest";
import { ALL_PRUNED, reduceUnpruned, storedBytes } from "../../../../src/core/changes/store/retention.ts";

const saved = (bytes) => ({ type: "saved", bytes });

test("what is saved is added up from the last pruning on", () =>
	expect([saved(1), { type: "pruned" }, saved(2), saved(3)].reduce(reduceUnpruned, ALL_PRUNED)).toEqual({
		bytes: 5,
		checkpoints: 2,
	}));

test("a checkpoint takes its manifest, and a block or more for each copy", () =>
	expect(storedBytes("{}", [1, 5000])).toBe(2 + 4096 + 5000));
