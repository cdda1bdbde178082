import { expect, test } from "vitest";
import { combined, redoing, undoing } from "../../../../src/core/changes/undo/combined.ts";
import { step } from "../builders.ts";

const [early, late] = [step("a", "1", "2", { at: 1 }), step("b", "1", "2", { at: 2 })];

test("checkpoints are combined in the order of their steps, without what lies outside this copy of the project", () => {
	const elsewhere = {
		project: "/q",
		since: 3,
		steps: [
			{ ...early, path: "/q/a" },
			{ ...early, path: "/x" },
		],
	};
	expect(combined("/p", [{ project: "/p", since: 5, steps: [late], moved: ["the stash changed"] }, elsewhere])).toEqual(
		{
			steps: [early, late],
			foreign: [{ path: "/x", cause: "is outside this copy of the project" }],
			moved: ["the stash changed"],
			since: 3,
		},
	);
});

test("an undo takes the steps back, from the start of the earliest run", () => {
	const done = { steps: [early, late], since: 5 };
	const [a, b] = [step("a", "2", "1", { at: 1 }), step("b", "2", "1", { at: 2 })];
	expect(undoing(done, [{ startedAt: 4 }, {}], undefined)).toEqual({ steps: [b, a], since: 4 });
	expect(undoing(done, [{ startedAt: 6 }], new Set(["/p/a"]))).toEqual({ steps: [a], since: 5 });
});

test("a redo takes an undo's steps back", () =>
	expect(redoing({ steps: [early], since: 5 })).toEqual({ steps: [step("a", "2", "1", { at: 1 })], since: 5 }));
