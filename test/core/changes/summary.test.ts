import { describe, expect, test } from "vitest";
import { changeLines } from "../../../src/core/changes/receipt-lines.ts";
import {
	branchChange,
	CAVEATS,
	changedNames,
	commitSample,
	joinCaveats,
	listingFailure,
	movedRefs,
	NAME_NOT_UTF8,
	sampleOf,
	summarize,
	tooManyFiles,
	unwatchedNames,
	withRemoteEdits,
} from "../../../src/core/changes/summarize.ts";
import { changedPaths, NO_CHANGES, StoredChanges } from "../../../src/core/changes/summary.ts";
import { ignored, nameOf, step } from "./builders.ts";

const command = { author: "command" };
const STEPS = [
	step("edited", "1", "2"),
	step("edited", "3", "4"),
	step("dist/a", null, ignored("1", "dist"), command),
	step("dist/b", null, ignored("1", "dist"), command),
	step(".env", "1", ignored("2", ".env"), command),
	step("made", null, "1", command),
	step("removed", "1", null, command),
	step("shared", "1", "2", { author: "unknown" }),
	step("shared", "2", "3", { author: "meanwhile" }),
	step("made", "1", "2", { author: "meanwhile" }),
];
const LINES = new Map([
	["/p/edited", [1, 2]],
	["/p/made", [10, 20]],
	["/p/.env", [100, 100]],
	["/p/shared", [5, 5]],
]);
const SUMMARY = summarize(STEPS, nameOf, LINES);
const lines = (changes, most = 8) => changeLines({ ...NO_CHANGES, ...changes }, most, 100);

describe("a summary", () => {
	test("lists files by author, with ignored ones last and an ignored folder as one", () => {
		expect(lines(SUMMARY)).toEqual([
			"files changed: edited +1 −2",
			"files changed by its commands: made (created) +10 −20, removed (deleted), .env +100 −100, dist/",
			"files changed at the same time, author unknown: shared +5 −5, made",
		]);
	});

	test("counts the lines that are surely the run's and not ignored", () => expect(SUMMARY.lines).toEqual([11, 22]));
	test("gives the paths of its own files", () =>
		expect(changedPaths(SUMMARY)).toEqual(["edited", "made", "removed", ".env", "dist/"]));
	test("names eight files and counts the rest", () =>
		expect(sampleOf([..."abcdefghi"])).toEqual({ items: [..."abcdefgh"], total: 9 }));
	test("names the last eight commits", () =>
		expect(commitSample([..."abcdefghi"])).toEqual({ items: [..."bcdefghi"], total: 9 }));
	test("has no list of commits where there are none", () => expect(commitSample([])).toBeUndefined());
	test("does not call git's own folders unwatched", () =>
		expect(unwatchedNames(["/p/.git", "/p/big"], nameOf).items).toEqual(["big"]));

	test("adds files that were written elsewhere, once", () => {
		expect(withRemoteEdits(SUMMARY, ["edited", "far"]).edited).toEqual({
			items: [...SUMMARY.edited.items, { path: "far", kind: "modified" }],
			total: 2,
		});
	});

	test.each([
		[["a", false, undefined, "b", "a"], "a; b"],
		[[false], undefined],
	])("joins the caveats %j", (caveats, joined) => expect(joinCaveats(caveats)).toBe(joined));

	test.each([
		{ commits: { total: 1, items: [{}] } },
		{ branch: {} },
		{ copy: { fate: "lost" } },
		{ copy: { fate: "held", conflicts: {} } },
		{ held: 1 },
	])("is not read back with %j", (damage) => expect(StoredChanges.is({ ...SUMMARY, ...damage })).toBe(false));
	test.each(["held", "merged", "discarded", "carried"])("is read back when its copy is %s", (fate) =>
		expect(StoredChanges.is({ ...SUMMARY, copy: { fate } })).toBe(true),
	);
});

test("a run's changed files leave out ignored output and others' changes", () => {
	expect(changedNames([...STEPS, step("users", "1", "2", { author: "meanwhile" })], nameOf)).toEqual([
		"edited",
		"made",
		"removed",
		"shared",
	]);
});

test.each([
	[
		CAVEATS.failed(tooManyFiles("/p")),
		"its commands may have changed more than was seen: /p has over 20000 files that no git repository tracks",
	],
	[CAVEATS.partly(NAME_NOT_UTF8), "a part was not watched: a file's name is not UTF-8"],
	[CAVEATS.noCommits("why"), "commits were not watched: why"],
	[CAVEATS.notSaved("why"), "there is no diff or undo for it: why"],
])("a caveat gives its cause: %s", (caveat, text) => expect(caveat).toBe(text));

test.each([
	[[CAVEATS.partly("a"), CAVEATS.failed("b")], "b"],
	[[CAVEATS.noCommits("a")], undefined],
])("among %j, the failure to list a folder is %s", (caveats, failure) => expect(listingFailure(caveats)).toBe(failure));

describe("what moved in the repository", () => {
	const main = { branch: "main", head: "aaaaaaaa" };
	test.each([
		[undefined, []],
		[{ from: main, to: main }, []],
		[{ from: main, to: { ...main, stash: "c" } }, ["the stash changed"]],
		[{ from: { ...main, stashEntries: "a\nb" }, to: { ...main, stashEntries: "a" } }, ["the stash changed"]],
		[
			{ from: main, to: { head: "bbbbbbbb" } },
			["the branch changed from main to detached at bbbbbbb", "HEAD moved from aaaaaaa to bbbbbbb"],
		],
		[{ from: main, to: {} }, ["HEAD moved from aaaaaaa to no commit"]],
		[{ from: {}, to: main }, ["HEAD moved from no commit to aaaaaaa"]],
	])("is told for %j", (refs, told) => expect(movedRefs(refs)).toEqual(told));

	test("is no change of branch for a run that moved nothing", () => expect(branchChange(undefined)).toBeUndefined());
});

describe("a receipt", () => {
	const one = (item) => ({ items: [item], total: 1 });
	const a = one({ path: "a", kind: "modified" });
	test.each([
		[{}, ["no files changed"]],
		[{ watched: "/my project", unwatched: one("big") }, ['no files changed in "/my project"', "not watched: big"]],
		[{ caveat: "not tracked" }, ["not tracked"]],
		[{ watched: "/p", caveat: "git\nfailed" }, ["no changes seen in /p", "git failed"]],
		[{ watched: "/p", copy: { fate: "merged" } }, ["no files changed in its private copy"]],
		[{ edited: a, unwatched: one("big") }, ["files changed: a"]],
		[
			{ edited: a, held: true },
			["files changed: a", 'held: these changes are not in the project until action "apply"'],
		],
		[{ edited: a, copy: { fate: "merged" } }, ["files changed: a", "merged into the project from its private copy"]],
		[
			{ edited: a, copy: { fate: "discarded" } },
			["files changed: a", "the user discarded these changes, so they are not in the project"],
		],
		[
			{ edited: a, copy: { fate: "carried" } },
			["files changed: a", "these changes reached the project with a later run's"],
		],
		[
			{ commits: one({ hash: "abc", subject: 'Say\n"hi"' }), branch: { from: "main", to: "fix" } },
			["no files changed", 'commits: abc "Say \\"hi\\""', "branch: fix, was main"],
		],
		[
			{
				commits: one({ hash: "abc", subject: "x" }),
				copy: { fate: "merged", conflicts: one("c"), escaped: a, ignored: a, missing: one("data") },
			},
			[
				"no files changed in its private copy",
				"not merged, because of conflicts in: c",
				"changed in the real project while its commands or hooks ran: a",
				"not merged, being ignored or too large: a",
				"too large to be in its copy: data",
				'commits, in its copy only: abc "x"',
			],
		],
	])("tells of %j", (changes, expected) => expect(lines(changes)).toEqual(expected));

	test("that is short keeps the first files", () => {
		expect(lines({ commanded: SUMMARY.commanded }, 1)).toEqual([
			"files changed by its commands: made (created) +10 −20, 3 more",
		]);
	});
});
