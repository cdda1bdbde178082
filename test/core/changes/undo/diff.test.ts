import { describe, expect, test } from "vitest";
import { diffParts, diffText, stepsOfPart } from "../../../../src/core/changes/undo/diff.ts";
import { ended, ignored, step } from "../builders.ts";

const [a, b] = [step("a", "1", "2", { at: 1 }), step("b", "1", "2", { at: 2 })];
const merged = ended("1", { undo: "run-1", prompt: 5 });
const holding = ended("2", { held: true, copy: { key: "held-2" }, undo: "run-2", prompt: 5 });

describe("the diff of a run", () => {
	test("shows its steps so far while it is at work", () =>
		expect(diffParts(merged, [], [{ prompt: 5, steps: [a] }])).toEqual([{ keys: [], live: [a] }]));
	test("shows what it changed", () => expect(diffParts(merged, [], [])).toEqual([{ keys: ["run-1"], live: [] }]));
	test("shows nothing if it has stored nothing", () =>
		expect(diffParts(ended("3", {}), [], [])).toEqual([{ keys: [], live: [] }]));
	test("shows its held work, if it has any", () =>
		expect(diffParts(holding, [], [])).toEqual([{ keys: ["held-2"], live: [], isHeld: true }]));
});

describe("the diff of the last prompt", () => {
	test("has one patch for the project, and one for each run that holds work", () => {
		const live = [
			{ prompt: 4, steps: [b] },
			{ prompt: 5, steps: [a] },
		];
		expect(diffParts(undefined, [merged, holding], live)).toEqual([
			{ keys: ["run-1"], live: [a] },
			{ heading: "Held by run 2, and not in the project:", keys: ["held-2"], live: [], isHeld: true },
		]);
	});
	test("passes over a later prompt whose runs have changed nothing yet", () =>
		expect(diffParts(undefined, [merged], [{ prompt: 6, steps: [] }])).toEqual([{ keys: ["run-1"], live: [] }]));
	test("is of a later prompt once one of its runs has", () =>
		expect(diffParts(undefined, [merged], [{ prompt: 6, steps: [a] }])).toEqual([{ keys: [], live: [a] }]));
});

describe("a patch", () => {
	const built = step("dist/x", null, ignored("1", "dist"), { author: "command", at: 3 });
	test("has the runs' own steps in the order of time", () => {
		const others = step("c", "1", "2", { author: "meanwhile" });
		expect(stepsOfPart({ live: [b] }, [built, a, others])).toEqual([a, b, built]);
	});
	test("of held work lacks what would not be merged", () =>
		expect(stepsOfPart({ live: [], isHeld: true }, [built, a])).toEqual([a]));
});

test.each([
	[[undefined, "", "heading", "patch"], merged, "heading\npatch"],
	[[undefined, ""], undefined, "There are no changes to show."],
	[[], merged, "There are no changes to show."],
	[[], ended("3"), "No changes are stored for run 3."],
	[[], ended("3", undefined, { status: "running" }), "Run 3 has changed nothing so far."],
])("a diff of %j is put in words (%#)", (pieces, run, text) => expect(diffText(pieces, run)).toBe(text));
