import { expect, test } from "vitest";
import { revisionFor } from "../../../src/core/changes/copies/held-work.ts";
import { changeLines } from "../../../src/core/changes/receipt-lines.ts";
import {
	changesOf,
	checkpointsOf,
	isOnlyInCopy,
	withUndoNotStored,
	withWorkNotStored,
} from "../../../src/core/changes/run-changes.ts";
import { withOwnSubjects } from "../../../src/core/changes/summarize.ts";
import { NO_CHANGES, StoredChanges } from "../../../src/core/changes/summary.ts";
import { ended, nameOf, step } from "./builders.ts";

const NONE = { items: [], total: 0 };
const named = (path, lines) => ({ items: [{ path, kind: "modified", lines }], total: 1 });
const copyWith = (...work) => ({ work, ignored: [], conflicts: [], missing: [], unwatched: [], behindLinks: [] });
function describe(steps, more = {}, ranCommands = true) {
	const account = { header: { id: "1", startedAt: 7, prompt: 5 }, steps, ranCommands };
	const findings = {
		account,
		watched: "/p",
		passedOver: ["/p/big"],
		elsewhere: [],
		caveats: [],
		lines: new Map([["/p/a", [1, 2]]]),
		commits: [],
	};
	return changesOf({ ...findings, ...more }, nameOf, (name) => `c/${name}`);
}
const [a, b] = [step("a", "1", "2"), step("b", "1", "2")];

test("a run in the project has its steps, its caveats and a key to undo by", () => {
	expect(describe([a], { caveats: ["late"] })).toEqual({
		edited: named("a", [1, 2]),
		commanded: NONE,
		unattributed: NONE,
		lines: [1, 2],
		watched: "/p",
		unwatched: { items: ["big"], total: 1 },
		prompt: 5,
		caveat: "late",
		undo: "c/run-1-7",
	});
});

test("a run that changed nothing and ran nothing has no undo, and nothing went unwatched", () => {
	const changes = describe([], {}, false);
	expect(changes.undo).toBeUndefined();
	expect(changes.unwatched).toBeUndefined();
});

test("a run that holds work shows that work", () => {
	const changes = describe([], { copy: copyWith(b), saved: { bundle: "/b" } });
	expect(changes).toMatchObject({ edited: named("b"), held: true, caveat: undefined, unwatched: undefined });
	expect(changes.copy).toMatchObject({ fate: "held", key: "c/held-1-7", bundle: "/b" });
});

test("a run that holds work says what it merged earlier", () => {
	expect(describe([a], { copy: copyWith(b), saved: { caveat: "no bundle" } }).caveat).toBe(
		"its earlier changes are in the project: a; no bundle",
	);
});

test("a run whose copy was merged shows its merge, and what else changed as escaped", () => {
	const changes = describe([a, { ...b, author: "command" }], { copy: copyWith() });
	expect(changes).toMatchObject({ edited: named("a", [1, 2]), commanded: NONE, held: undefined, caveat: undefined });
	expect(changes.copy).toMatchObject({ fate: "merged", key: undefined, escaped: named("b") });
});

test("what could not be stored becomes a caveat", () => {
	const changes = { held: true, copy: { fate: "held", key: "k", bundle: "/b" }, undo: "u", caveat: "late" };
	expect(withWorkNotStored(changes, "/c", "full")).toEqual({
		held: true,
		copy: { fate: "held", bundle: "/b" },
		undo: "u",
		caveat: "its work is only in /c: full; late",
	});
	expect(withUndoNotStored(changes, "full")).toEqual({
		...changes,
		undo: undefined,
		caveat: "late; there is no diff or undo for it: full",
	});
});

test("work is only in its copy if it is held and has no key", () => {
	expect([{ held: true }, { held: true, copy: { key: "k" } }, {}].map(isOnlyInCopy)).toEqual([true, false, false]);
});

test.each([
	["discarded", {}, true],
	["discarded", { undo: "u" }, false],
	["merged", {}, false],
])("work that is %s counts as undone only if none of it is in the project (%#)", (fate, changes, undone) => {
	expect(revisionFor(ended("1", { ...changes, held: true }), fate, { prompt: 5 })).toEqual({
		changes: { ...changes, copy: { fate }, prompt: 5 },
		undone,
	});
});

test.each([
	['Say "hi"', 'git commit -m "Say \\"hi\\""', 'Say "hi"'],
	["Use hunter2", 'git commit -m "Use $(cat key)"', ""],
	["Use 密码", 'git commit -m "Use $(cat key)"', ""],
	["Use 1234", 'git commit -m "Use $(cat key)"', ""],
])("the subject %j after %j is given as %j", (subject, command, expected) => {
	const changes = { commits: { items: [{ hash: "abc", subject }], total: 9 } };
	expect(withOwnSubjects(changes, [{ command }])).toEqual({
		commits: { items: [{ hash: "abc", subject: expected }], total: 9 },
	});
});

const moves = { from: { stash: "s" }, to: {} };
const ACCOUNT = { header: { startedAt: 7 }, steps: [a, { ...b, author: "meanwhile" }], refs: moves };

test("a run's checkpoint has its own steps, what moved and its summary", () =>
	expect(checkpointsOf(ACCOUNT, copyWith(), { undo: "u" }, "/p")).toEqual({
		run: { project: "/p", since: 7, changes: { undo: "u" }, steps: [a], moved: ["the stash changed"] },
	}));

test("the checkpoint of held work has its ignored files too, for a continuation", () =>
	expect(checkpointsOf(ACCOUNT, { ...copyWith(a), ignored: [b] }, { held: true }, "/p")).toEqual({
		held: { project: "/p", since: 7, changes: { held: true }, steps: [a, b] },
	}));

test("changes without commits have no subjects to keep", () =>
	expect(withOwnSubjects(NO_CHANGES, [])).toEqual(NO_CHANGES));

test("a run's edit is its own, also in a file that someone else changed just before", () =>
	expect(describe([step("a", "0", "1", { author: "meanwhile" }), a]).edited).toEqual(named("a", [1, 2])));

test("a file that was written both here and on another machine is listed once", () =>
	expect(describe([a, b], { elsewhere: ["/p/a"] }).edited.total).toBe(2));

const edited = (item) => ({ ...NO_CHANGES, edited: { items: [item], total: 1 } });
test.each([
	["a changed file", edited({ path: "a", kind: "created", lines: [1, 0] }), true],
	["a file without a kind", edited({ path: "a" }), false],
	["a file whose lines are no counts", edited({ path: "a", kind: "created", lines: "many" }), false],
	["a list without a total", { ...NO_CHANGES, edited: { items: [] } }, false],
	["no lists", {}, false],
])("stored changes with %s are read back or not", (_, changes, expected) =>
	expect(StoredChanges.is(changes)).toBe(expected),
);

test("a folder, a bundle and a caveat get three times the room of a file's name", () => {
	const changes = { ...NO_CHANGES, watched: "/the/project", caveat: "git has failed" };
	expect(changeLines(changes, 8, 5)).toEqual(["no changes seen in /the/project", "git has failed"]);
	expect(changeLines({ ...NO_CHANGES, copy: { fate: "merged", bundle: "/run-1.bundle" } }, 8, 5).at(-1)).toBe(
		"its commits and stash are saved for git fetch in /run-1.bundle",
	);
});
