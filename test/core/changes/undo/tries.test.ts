import { describe, expect, test } from "vitest";
import {
	forPrompt,
	NO_TRIES,
	promptRequests,
	reduceTries,
	undoToRedo,
} from "../../../../src/core/changes/undo/tries.ts";
import { ended, step } from "../builders.ts";

const after = (...events) => events.reduce(reduceTries, NO_TRIES);

describe("an undo with no id", () => {
	const [early, late] = [ended("1", { undo: "a", prompt: 10 }), ended("2", { undo: "b", prompt: 20 })];
	const tried = (run, status) => ({ type: "promptTried", runs: [run], status });
	const subjects = (...events) => promptRequests(after(...events), [early, late], []).map(({ subject }) => subject);
	const BOTH = ["the last prompt (run 2)", "the last prompt (run 1)"];

	test("takes the latest prompt first", () =>
		expect(promptRequests(NO_TRIES, [early, late], [])).toEqual([
			{ runs: [late], subject: BOTH[0] },
			{ runs: [early], subject: BOTH[1] },
		]));
	test("goes past a prompt that was refused", () => expect(subjects(tried(late, "refused"))).toEqual([BOTH[1]]));
	test("goes past every such prompt", () =>
		expect(subjects(tried(late, "refused"), tried(early, "refused"))).toEqual([]));
	test("comes back to a prompt that the user declined", () => expect(subjects(tried(late, "declined"))).toEqual(BOTH));
	test("begins again once no prompt is left", () =>
		expect(subjects(tried(late, "refused"), { type: "noPromptLeft" })).toEqual(BOTH));
	test("waits for a run that is changing files", () => {
		const account = { header: { id: "3", prompt: 20 }, steps: [step("a", "1", "2")] };
		expect(promptRequests(NO_TRIES, [late], [account])).toEqual({
			text: "Run 3 is still at work. Wait for it or stop it, and then undo.",
			effects: [],
		});
	});
	test.each([
		["needless", undefined],
		["refused", "No. Another /fleet undo goes back a prompt further."],
		["declined", "No."],
		["undone", "No."],
	])("ends after a prompt that is %s with %j", (status, text) =>
		expect(forPrompt({ status, text: "No.", effects: [] })?.text).toBe(text),
	);
});

describe("redo", () => {
	const asked = { type: "redoAsked", undos: ["c", "b", "a"] };
	test.each([
		[1, "c"],
		[2, "b"],
		[3, "a"],
		[4, "c"],
		[5, "b"],
	])("takes the undos that stay in effect in turn: time %i takes %s", (times, key) =>
		expect(undoToRedo(after(...Array(times).fill(asked)))).toBe(key),
	);
	test("takes a new undo before those that it has not tried", () =>
		expect(undoToRedo(after(asked, { type: "redoAsked", undos: ["d", "c", "b"] }))).toBe("d"));
	test("has nothing to take when no undo is in effect", () =>
		expect(undoToRedo(after(asked, { type: "redoAsked", undos: [] }))).toBeUndefined());
	test("has nothing to take before it is asked for", () => expect(undoToRedo(NO_TRIES)).toBeUndefined());
});
