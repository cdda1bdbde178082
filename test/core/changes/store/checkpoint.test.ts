import { describe, expect, test } from "vitest";
import {
	checkpointName,
	checkpointNameIn,
	hashesOf,
	StoredCheckpoint,
	stepsIn,
	undoName,
	undosLatestFirst,
	withoutCopies,
} from "../../../../src/core/changes/store/checkpoint.ts";
import {
	FirstFormat,
	firstFormatFolder,
	firstFormatName,
	isFirstFormatKey,
	migratedStep,
} from "../../../../src/core/changes/store/first-format.ts";
import { NO_CHANGES } from "../../../../src/core/changes/summary.ts";
import {
	lacksItsChanges,
	lastPromptToShow,
	runStillAtWork,
	runsAfter,
	runsLeftBehind,
	undoablePrompts,
	undoKeysOf,
} from "../../../../src/core/changes/undo/choice.ts";
import { promptOfRun, reducePromptTimes } from "../../../../src/core/changes/undo/prompt-times.ts";
import { ABSENT, unsaved } from "../../../../src/core/changes/version.ts";
import { ended, file, ignored, step } from "../builders.ts";

describe("a checkpoint", () => {
	const STORED = {
		version: 2,
		project: "/p",
		since: 1,
		steps: [step("a", "1", null)],
		moved: ["x"],
		changes: NO_CHANGES,
		undid: { subject: "s", keys: ["k"], left: [] },
	};
	test("is read back", () => expect(StoredCheckpoint.is(STORED)).toBe(true));
	test.each([{ version: 3 }, { steps: [{}] }, { moved: 1 }, { undid: {} }])("is not read back with %j", (damage) =>
		expect(StoredCheckpoint.is({ ...STORED, ...damage })).toBe(false),
	);

	test("is named by its run's id and start", () =>
		expect(checkpointName("held", { id: "3", startedAt: 7 })).toBe("held-3-7"));
	test("has its name at the end of its key", () => expect(checkpointNameIn("abc/run-1-2")).toBe("run-1-2"));

	test("of an undo is found among others, the latest first", () => {
		const keys = [`a/${undoName(9)}`, "a/run-1-20", `b/${undoName(10)}`, "a/undo-11.old"];
		expect(undosLatestFirst(keys)).toEqual(["b/undo-10", "a/undo-9"]);
	});

	test("needs each copy once", () =>
		expect([...hashesOf([step("a", null, "1"), step("b", "2", "1"), step("c", "2", null)])]).toEqual(["31", "32"]));

	test("treats a lost copy as never saved", () => {
		expect(withoutCopies([step("a", "1", "2")], new Set(["31"]))).toEqual([step("a", unsaved("file:31"), "2")]);
	});

	const outside = step("a", "1", "2", { path: "/other/a" });
	const checkpoint = { project: "/p", steps: [step("d/a", "1", ignored("2", "d")), outside] };
	test("applies as it is in its own project", () =>
		expect(stepsIn("/p", checkpoint)).toEqual({ steps: checkpoint.steps, foreign: [] }));
	test("applies only to the copy in a copy of its project", () => {
		const inCopy = step("", "1", file("2", { ignoredAs: "/twin/d" }), { path: "/twin/d/a" });
		expect(stepsIn("/twin", checkpoint)).toEqual({ steps: [inCopy], foreign: [outside] });
	});
});

describe("the first format", () => {
	const KEY = "1700000000000-16384-01234567-89ab-cdef-0123-456789abcdef";
	test.each([
		[KEY, true],
		[`../${KEY}`, false],
		[`${KEY}/x`, false],
		["abc/run-1-2", false],
	])("has the key %s: %s", (key, expected) => expect(isFirstFormatKey(key)).toBe(expected));

	const old = { path: "/p/a", name: "a", before: "file:31", after: "exec:32", author: "edit" };
	test.each([
		[{ version: 1, files: [old] }, true],
		[{ version: 2, files: [old] }, false],
		[{ version: 1, files: [{}] }, false],
		[{ version: 1, files: [{ ...old, movedIn: 1 }] }, false],
	])("is recognised or not (%#)", (manifest, expected) => expect(FirstFormat.is(manifest)).toBe(expected));

	test.each([
		[{}, {}],
		[
			{ author: "command", movedIn: true },
			{ author: "command", doubtful: true },
		],
		[{ author: "unknown" }, { author: "unknown", doubtful: true }],
		[
			{ before: "absent", after: "link:aa" },
			{ before: ABSENT, after: { id: "link:aa", mode: 0 } },
		],
		[{ before: "unread:committed" }, { before: unsaved("unread:committed") }],
	])("gives a step for %j", (given, expected) =>
		expect(migratedStep({ ...old, ...given }, [0o644, 0o700], 5)).toEqual(
			step("a", "1", file("2", { mode: 0o700 }), { at: 5, ...expected }),
		),
	);

	test("kept files above the folder under __", () => expect(firstFormatName("..\\x/a")).toBe("__/x/a"));

	test.each([
		[
			[
				{ path: "/p/b", name: "../../b" },
				{ path: "/p/sub/x/a", name: "x/a" },
				{ path: "/p/c", name: "../c" },
			],
			"/p/sub",
		],
		[[{ path: "/p/b", name: "../../b" }], "/p"],
	])("shows the conversation's folder in its names (%#)", (files, folder) =>
		expect(firstFormatFolder(files)).toBe(folder),
	);
});

describe("the choice of runs", () => {
	const changed = (id, prompt, more) => ended(id, { undo: `key${id}`, prompt }, more);
	const ids = (runs) => runs.map(({ id }) => id);
	const RUNS = [
		changed("1", 10),
		changed("2", 30),
		changed("3", 10),
		changed("4", 40, { undone: true }),
		ended("5", { prompt: 50 }),
		ended("6"),
	];

	test("goes prompt by prompt, and past those with nothing in place", () =>
		expect(undoablePrompts(RUNS).map(ids)).toEqual([["2"], ["1", "3"]]));

	test("takes each run of the first release by itself", () => {
		expect(
			undoablePrompts([changed("1", undefined, { startedAt: 5 }), changed("2", undefined, { startedAt: 6 })]).map(ids),
		).toEqual([["2"], ["1"]]);
	});

	test("for a fork takes the runs that began or were applied after its point", () => {
		expect(ids(runsAfter([...RUNS, changed("7", 5, { startedAt: 11 })], 10))).toEqual(["2", "7"]);
	});

	test("for a move in the tree takes the runs that the new branch lacks", () => {
		expect(ids(runsLeftBehind(RUNS, [changed("1", 10), ended("3")]))).toEqual(["2", "3"]);
	});

	test.each([
		[RUNS, [], 30, ["2"]],
		[RUNS, [60], 60, []],
		[[...RUNS, ended("7", { held: true, prompt: 45 })], [10], 45, ["7"]],
	])("for a diff includes live and held runs (%#)", (runs, live, prompt, expected) => {
		const shown = lastPromptToShow(runs, live);
		expect({ ...shown, runs: ids(shown.runs) }).toEqual({ prompt, runs: expected });
	});

	test.each([
		[{ status: "failed" }, undefined, true],
		[{ status: "cancelled" }, { caveat: "not recorded" }, true],
		[{ status: "completed" }, {}, false],
		[{ status: "failed", startedAt: undefined }, {}, false],
		[{ status: "failed" }, { undo: "key" }, false],
		[{ status: "failed" }, { copy: {} }, false],
		[{ status: "failed" }, { watched: "/p" }, false],
	])("for recovery takes a run that is %j with %j: %s", (more, changes, expected) =>
		expect(lacksItsChanges(ended("1", changes, more))).toBe(expected),
	);
});

test.each([
	[20, "edit", "9"],
	[30, "command", "9"],
	[19, "edit", undefined],
	[20, "meanwhile", undefined],
])(
	"a live run of the prompt at %i with a step by %s holds up the undo of the prompt at 20: %s",
	(prompt, author, id) => {
		const prompts = [[ended("2", { prompt: 20 })], [ended("1", { prompt: 10 })]];
		const steps = [step("a", "1", "2", { author }), step("b", "1", "2", { author: "meanwhile" })];
		expect(runStillAtWork(prompts, [{ header: { id: "9", prompt }, steps }])).toBe(id);
	},
);

describe("prompts", () => {
	const toEvent = (word, index) =>
		word === "settled"
			? { type: word }
			: word === "queued"
				? { type: "live", runs: ["1"] }
				: { type: "message", role: word, at: index + 1 };
	const after = (words) =>
		words.split(" ").map(toEvent).reduce(reducePromptTimes, { current: 0, ofLiveRuns: new Map() });

	test.each([
		["user assistant toolResult", 1],
		["user assistant user", 3],
		["user assistant custom user", 4],
		["user assistant toolResult user user", 1],
		["user assistant toolResult settled user", 5],
		["user assistant settled custom assistant", 1],
	])("after %s, the prompt is that of message %i", (words, at) => expect(promptOfRun(after(words), "1")).toBe(at));

	test("a run keeps the prompt that queued it", () =>
		expect(promptOfRun(after("user assistant queued user queued"), "1")).toBe(1));
});

test("a prompt's checkpoints are those of its runs that are not undone", () => {
	const runs = [
		ended("1", { prompt: 5, undo: "a" }),
		ended("2", { prompt: 4, undo: "b" }),
		ended("3", { prompt: 5, undo: "c" }, { undone: true }),
		ended("4"),
	];
	expect(undoKeysOf(runs, 5)).toEqual(["a"]);
});
