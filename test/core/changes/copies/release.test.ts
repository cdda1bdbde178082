import { describe, expect, test } from "vitest";
import {
	appliedByUser,
	appliedSteps,
	applyResult,
	discardedByUser,
	keysBeforeApply,
	released,
} from "../../../../src/core/changes/copies/release.ts";
import { ended, nameOf, step } from "../builders.ts";

const RUN = ended("1", { undo: "run-1" });
const keptForFork = { type: "mark", key: "k", mark: "kept-for", note: "/fork" };

test.each([
	["discarded work that nobody holds is deleted", true, undefined, [{ type: "remove", key: "k" }]],
	["applied work that nobody holds may be pruned", false, undefined, [{ type: "unmark", key: "k", mark: "held" }]],
	["applied work is kept for its holder", false, "/fork", [keptForFork]],
	[
		"discarded work is kept for its holder",
		true,
		"/fork",
		[{ type: "mark", key: "k", mark: "discarded" }, keptForFork],
	],
])("%s", (_, isDiscarded, holder, effects) => expect(released("k", isDiscarded, holder)).toEqual(effects));

describe("the undo of an apply", () => {
	test.each([
		["what the run merged earlier", RUN, undefined, ["run-1"]],
		["what another apply has stored, which has that too", RUN, "applied-1", ["applied-1"]],
		["nothing that is undone already", { ...RUN, undone: true }, undefined, []],
	])("covers %s", (_, run, stored, keys) => expect(keysBeforeApply(run, stored)).toEqual(keys));

	test("has its writes as edits that are in no doubt", () => {
		const writes = [step("a", "1", "2", { author: "command", doubtful: true, merged: true })];
		expect(appliedSteps({ writes }, 7)).toEqual([step("a", "1", "2", { at: 7 })]);
	});
});

describe("an apply", () => {
	const applied = applyResult(RUN, { writes: [step("a", "1", "2")], left: [] }, nameOf);
	const refused = applyResult(RUN, { writes: [], left: [{ path: "/p/a", cause: "is busy" }] }, nameOf);
	test("names the files that it wrote", () =>
		expect(applied).toEqual({ text: "Run 1's work is applied: a.", isError: false }));
	test("fails with the files that stopped it", () =>
		expect(refused).toEqual({ text: expect.stringContaining("none of it was applied: a is busy."), isError: true }));
	test("by the user is told to the orchestrator", () =>
		expect(appliedByUser(applied)).toEqual({
			text: applied.text,
			effects: [{ type: "tell", about: "apply", text: "The user applied held work. Run 1's work is applied: a." }],
		}));
	test("that fails is not", () => expect(appliedByUser(refused)).toEqual({ text: refused.text, effects: [] }));
});

test.each([
	[undefined, "Run 1's work is discarded."],
	["/fork", "Run 1's work is discarded here. Its files stay, because another conversation still holds it."],
])("a discard of work that %s holds too is told to both", (holder, text) =>
	expect(discardedByUser(RUN, holder)).toEqual({
		text,
		effects: [
			{ type: "tell", about: "discard", text: "The user discarded run 1's held work. It never reached the project." },
		],
	}),
);
