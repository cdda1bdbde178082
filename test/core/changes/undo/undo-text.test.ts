import { describe, expect, test } from "vitest";
import {
	annotatedPatch,
	announcement,
	listPaths,
	noChangesReason,
	outcomeText,
	runsName,
	SUBJECTS,
	UNDO_TEXT,
	undoQuestion,
} from "../../../../src/core/changes/undo/undo-text.ts";
import { unsaved } from "../../../../src/core/changes/version.ts";
import { ended, file, ignored, nameOf, step } from "../builders.ts";

const left = [
	{ path: "/p/big", cause: "has no\nsaved copy" },
	{ path: "/p/b c", cause: "is busy" },
];
const writes = [
	step("edited", "2", "1", { merged: true }),
	step("built", "1", null, { author: "command" }),
	step("shared", "2", "1", { author: "unknown" }),
	step("\x1b[31mgone", null, "1", { author: "command", doubtful: true }),
];
const runs = [ended("1", { caveat: "git failed" }), ended("2", { caveat: "git failed" }), ended("3")];
const FACTS = {
	subject: "run 1",
	plan: { writes, left },
	moved: ["HEAD moved", "the stash changed", "HEAD moved"],
	runs,
};
const SIMPLE = { subject: "run 1", plan: { writes: [step("a", "2", "1")], left: [] }, moved: [], runs: [] };

describe("the question", () => {
	test("names every file, with what needs thought first", () => {
		expect(undoQuestion(FACTS, nameOf, new Map([["/p/edited", [1, 2]]]))).toEqual({
			title: "Undo run 1? This reverts 4 files:",
			lines: [
				"Undo puts back files only, and leaves this as it is: HEAD moved; the stash changed.",
				"Other changes may remain: git failed.",
				'"\\u001b[31mgone" (deleted) · may hold someone else\'s change',
				"edited +1 −2 · later edits stay",
				"built (created) · changed by a command",
				"shared · changed by a command",
				"Left alone: big has no saved copy",
				'Left alone: "b c" is busy',
				"What this replaces is saved, and /fleet redo brings it back.",
			],
		});
	});

	test("says which files come back private because their mode was not seen", () => {
		const plan = { writes: [step("a", null, file("1", { modeUnknown: true }))], left: [] };
		expect(undoQuestion({ ...SIMPLE, plan }, nameOf, new Map()).lines[0]).toBe(
			"a (deleted) · its mode was not seen, so it comes back private",
		);
	});

	test("names a mode that changes", () => {
		const plan = { writes: [step("a", file("1", { mode: 0o600 }), "1")], left: [] };
		expect(undoQuestion({ ...SIMPLE, plan }, nameOf, new Map()).lines[0]).toMatch(/^a .*· mode 600 → 644$/);
	});

	test("says when it finishes an undo that was cut off", () => {
		expect(undoQuestion({ ...SIMPLE, resumes: true }, nameOf, new Map())).toEqual({
			title: "Finish undoing run 1, which was cut off? This reverts 1 file:",
			lines: ["a", "What this replaces is saved, and /fleet redo brings it back."],
		});
	});

	test.each([
		[5, "Enter: Yes · Esc: No"],
		[9, "Enter: Yes · Esc: No · ↑↓ PgUp PgDn: 3–7 of 9"],
	])("of %i rows shows its keys", (rows, keys) => expect(UNDO_TEXT.keys(2, 5, rows)).toBe(keys));
});

test.each([
	["undone", { writes, left: [] }, "Run 1 is undone."],
	["redone", { writes, left }, 'Run 1 is redone in part. Left alone: big has no saved copy; "b c" is busy.'],
	["undone", { writes: [], left }, 'Run 1 was not undone: big has no saved copy; "b c" is busy.'],
])("the user is told what was %s (%#)", (done, plan, text) =>
	expect(outcomeText(done, "run 1", plan, nameOf)).toBe(text),
);

test.each([
	["undid", SIMPLE, "The user undid run 1. The changes to these files are reverted: a."],
	["redid", SIMPLE, "The user redid run 1. The changes to these files are back: a."],
	[
		"undid",
		{ ...FACTS, plan: { writes: [], left: left.slice(0, 1) }, moved: ["HEAD moved"] },
		"The user undid run 1. Left alone: big has no saved copy. Undo puts back files only, and leaves this as it is: HEAD moved. Other changes may remain: git failed.",
	],
])("the orchestrator is told what the user %s (%#)", (did, facts, text) =>
	expect(announcement(did, facts, nameOf)).toBe(text),
);

test("a long list of files that were left is cut", () => {
	const plan = { writes: [], left: Array(101).fill(left[1]) };
	expect(outcomeText("undone", "run 1", plan, nameOf)).toMatch(/is busy; 1 more\.$/);
});

test.each([
	[listPaths(["/p/a", "/p/b", "/p/c"], nameOf, 2), "a, b, 1 more"],
	[runsName([..."abcdefghijk"].map((id) => ({ id }))), "runs a, b, c, d, e, f, g, h, i, j, 1 more"],
	[SUBJECTS.prompt(runs), "the last prompt (runs 1, 2, 3)"],
	[SUBJECTS.leftBehind([runs[0]]), "the work after this point (run 1)"],
	[UNDO_TEXT.alreadyUndone("run 1"), "Run 1 is already undone."],
	[UNDO_TEXT.nothingYet(runs[0]), "Run 1 has changed nothing so far."],
	[UNDO_TEXT.damaged("/x"), "/x is damaged, or from a later release."],
	[UNDO_TEXT.failed("undo", "why"), "Could not undo: why"],
	[UNDO_TEXT.failed("diff", "why"), "Could not show the changes: why"],
	[UNDO_TEXT.nothingToUndo, "There are no changes to undo."],
	[UNDO_TEXT.nothingToRedo, "There is nothing to redo."],
	[UNDO_TEXT.needless("run 1"), "The files are already as they were before run 1."],
	[UNDO_TEXT.heldHeading(runs[0]), "Held by run 1, and not in the project:"],
])("a sentence has its facts: %s", (text, expected) => expect(text).toBe(expected));

test.each([
	[ended("1", { undo: "key" }), undefined],
	[ended("1", undefined, { status: "running" }), "Run 1 is still at work. Wait for it or stop it, and then undo."],
	[ended("1", { held: true }), "Run 1's work is held, and not in the project. /fleet discard 1 drops it."],
	[ended("1", { caveat: "the disk is full" }), "No changes are stored for run 1: the disk is full."],
	[ended("1"), "No changes are stored for run 1."],
])("a run with nothing to undo says why (%#)", (run, reason) => expect(noChangesReason(run)).toBe(reason));

test("a patch begins with what it cannot show or vouch for", () => {
	const steps = [
		step("a", "1", "2"),
		step("was-large", unsaved("s"), "2"),
		step("is-large", "1", unsaved("s")),
		step("dist/a", unsaved("s"), ignored("2", "dist"), { author: "command" }),
		step("shared", "1", "2", { author: "unknown" }),
	];
	expect(annotatedPatch(" patch\n", steps, nameOf).split("\n")).toEqual([
		"Not shown, because it has no saved copy: was-large",
		"Not shown, because it has no saved copy: is-large",
		"Not shown, because it is ignored: dist/",
		"May hold someone else's change: shared",
		" patch",
	]);
});
