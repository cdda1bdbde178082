import { describe, expect, test } from "vitest";
import { dependencyEntry, holdsDependencies } from "../../../../src/core/changes/copies/filling.ts";
import {
	bundleName,
	COPY_TEXT,
	carriedRuns,
	copyFacts,
	hasConflictMarkers,
	heldBefore,
	heldKeys,
	heldReport,
	leftWhole,
	mayLeaveProcess,
	mergedSteps,
	notHeldReason,
	patchesNotice,
	splitWork,
	stillHolds,
	withFate,
} from "../../../../src/core/changes/copies/held-work.ts";
import { changeLines } from "../../../../src/core/changes/receipt-lines.ts";
import { goneReason } from "../../../../src/core/changes/store/retention.ts";
import { NO_CHANGES } from "../../../../src/core/changes/summary.ts";
import { unsaved } from "../../../../src/core/changes/version.ts";
import { toRecord } from "../../../../src/core/runs/records.ts";
import { ended, ignored, nameOf, RECORDED, step } from "../builders.ts";

const DEPENDENCIES =
	"node_modules .yarn bower_components jspm_packages .venv venv env __pypackages__ vendor .bundle Pods deps";
test.each(DEPENDENCIES.split(" "))("%s is linked into a copy", (name) =>
	expect(holdsDependencies(`/p/${name}`)).toBe(true),
);
test.each(["target", "dist"])("%s is not linked, because builds write to it", (name) =>
	expect(holdsDependencies(`/p/${name}`)).toBe(false),
);

test.each([
	...["react", "a.b", ".pnpm", ".store", ".bun", ".deno"].map((name) => [name, true, "link"]),
	...["@scope", ".bin", ".prisma", "composer"].map((name) => [name, true, "enter"]),
	...[".cache", ".vite", ".vite-temp", ".vitest", ".tmp", "__pycache__"].map((name) => [name, true, "omit"]),
	["autoload.php", false, "copy"],
])("the dependency entry %s (a folder: %s) gets into a copy by: %s", (name, isFolder, way) =>
	expect(dependencyEntry(name, isFolder)).toBe(way),
);

test.each([
	["<<<<<<< the project now\n", true],
	["a\n<<<<<<< the project now\n", true],
	["<<<<<<< HEAD\n", false],
	['"<<<<<<< the project now"', false],
])("%j shows one of our conflicts: %s", (text, expected) => expect(hasConflictMarkers(text)).toBe(expected));

const built = step("dist/a", null, ignored("1", "dist"), { author: "command" });

test("work is one step for each file, without what a build left in ignored files", () => {
	expect(splitWork([step("a", "1", "2"), built, step("a", "2", "3")])).toEqual({
		work: [step("a", "1", "3")],
		ignored: [built],
	});
});

test("in the project, a run's merges are its edits", () =>
	expect(mergedSteps([step("a", "1", "2"), built])).toEqual([step("a", "1", "2")]));

test("the facts of a copy name what escaped it and what stayed in it", () => {
	const inProject = [step("merged", "1", "2"), step("real", null, "1", { author: "meanwhile" })];
	const outcome = {
		inProject,
		ignored: [built],
		unwatched: ["/p/out"],
		conflicts: ["/p/c"],
		missing: ["/p/data"],
		behindLinks: ["/p/deps/x"],
	};
	expect(copyFacts(outcome, nameOf)).toEqual({
		conflicts: { items: ["c"], total: 1 },
		escaped: {
			items: [
				{ path: "real", kind: "created" },
				{ path: "deps/x", kind: "modified" },
			],
			total: 2,
		},
		ignored: {
			items: [
				{ path: "out/", kind: "created" },
				{ path: "dist/", kind: "modified" },
			],
			total: 2,
		},
		missing: { items: ["data"], total: 1 },
	});
});

describe("held work", () => {
	const runs = [
		ended("1", { held: true, copy: { key: "one" } }),
		ended("2", { held: true }, { continues: "1" }),
		ended("3", {}),
		ended("4", undefined, { continues: "2", startedAt: undefined }),
		ended("5"),
	];
	const find = (id) => runs.find((run) => run.id === id);

	test.each([
		[{ continues: "1" }, "1"],
		[{ after: "1", isolate: "hold" }, "1"],
		[{ continues: "4" }, "2"],
		[{ after: "1" }, undefined],
		[{ continues: "3" }, undefined],
		[{ continues: "5" }, undefined],
		[{ isolate: "hold" }, undefined],
	])("is where a run with %j starts: %s", (run, id) => expect(heldBefore(run, find)?.id).toBe(id));

	test("is carried through every continuation", () =>
		expect(carriedRuns({ continues: "2" }, find)).toEqual([runs[1], runs[0]]));

	test("keeps its facts when it is no longer held", () => {
		const changes = { prompt: 1, held: true, copy: { fate: "held", key: "k", conflicts: "c", missing: "m" } };
		expect(withFate(changes, "merged")).toEqual({ prompt: 1, copy: { fate: "merged", missing: "m" } });
	});

	test.each([
		[runs[0], undefined],
		[runs[4], "Run 5 has no work that is held."],
		[{ id: "6", status: "queued" }, "Run 6 is still queued."],
	])("is needed to apply or discard (%#)", (run, reason) => expect(notHeldReason(run)).toBe(reason));

	const size = (bytes) => `${bytes} B`;
	const OWN = "Run 1 holds 5 B of work: /fleet apply 1 or /fleet discard 1";
	test("is listed with its size", () => expect(heldReport(runs, [{ key: "one", bytes: 5 }], size)).toEqual([OWN]));
	test("of other conversations is summed", () => {
		const held = [
			{ key: "x", bytes: 1 },
			{ key: "one", bytes: 5 },
			{ key: "y", bytes: 2 },
		];
		expect(heldReport(runs, held, size)).toEqual([
			OWN,
			"Other branches and conversations hold the work of 2 runs: 3 B",
		]);
	});
});

const RUN = { id: "1" };
const LEFT = ["a", "b"].map((name) => ({ path: `/p/${name}`, cause: "is busy" }));
test.each([
	[COPY_TEXT.cannotCopy("why"), "no private copy could be made: why"],
	[COPY_TEXT.cannotRefresh("why"), "The private copy could not be brought up to date: why"],
	[COPY_TEXT.notMerged("why"), "its work could not be merged: why"],
	[COPY_TEXT.mergedEarlier(["/p/a"], nameOf), "its earlier changes are in the project: a"],
	[COPY_TEXT.notStored("/copy", "why"), "its work is only in /copy: why"],
	[COPY_TEXT.applied(RUN, [], nameOf), "Run 1's work is in the project already."],
	[
		COPY_TEXT.userApplied(COPY_TEXT.applied(RUN, ["/p/a"], nameOf)),
		"The user applied held work. Run 1's work is applied: a.",
	],
	[
		COPY_TEXT.conflicts(RUN, LEFT, nameOf),
		"Run 1's work conflicts with the project, so none of it was applied: a is busy; b is busy. It is still held. Continue the run and ask it to resolve the conflict markers that its copy will show.",
	],
	[COPY_TEXT.discardQuestion(RUN).join(" "), "Discard run 1's held work? It cannot be brought back."],
	[
		COPY_TEXT.leftAsStored("/t"),
		"This conversation is not saved, and its held work could not be left as patches. Its files are in /t",
	],
	[
		COPY_TEXT.storedAfterCrash("/t"),
		"A conversation was not saved and was cut off, and its held work could not be left as patches. Its files are in /t",
	],
	[COPY_TEXT.discarded(RUN), "Run 1's work is discarded."],
	[COPY_TEXT.userDiscarded(RUN), "The user discarded run 1's held work. It never reached the project."],
])("a sentence has its facts: %s", (text, expected) => expect(text).toBe(expected));

test.each([
	["npm run dev &", true],
	["(tsc -w > log 2>&1 &) && sleep 1", true],
	["setsid serve", true],
	["a && b 2>&1 |& c &> log <&0", false],
	["node screenshot.js", false],
])("whether %j may leave a process behind: %s", (command, expected) => {
	expect(mayLeaveProcess(command)).toBe(expected);
});

test("a run's commits are saved under its id and time, and the receipt says where", () => {
	const bundle = `/pi/${bundleName({ id: "2", startedAt: 17, prompt: 1 })}`;
	expect(changeLines({ ...NO_CHANGES, copy: { fate: "merged", bundle } }, 8, 100)).toEqual([
		"no files changed in its private copy",
		"its commits and stash are saved for git fetch in /pi/run-2-17.bundle",
	]);
	expect(COPY_TEXT.commitsNotSaved("disk full")).toBe("the commits in its copy could not be saved: disk full");
});

describe("another conversation", () => {
	const run = RECORDED;
	const record = (fate, more) => toRecord({ ...run, changes: fate && { ...NO_CHANGES, copy: { fate } }, ...more });
	test.each([
		["holds work that its latest record holds", [record("discarded"), record("held")], true],
		["holds the work of a run that it never saw end", [record(undefined, { status: "running" })], true],
		["holds the work of a run whose changes were not recorded", [record(undefined, { changes: NO_CHANGES })], true],
		["does not hold work that it has discarded", [record("held"), record("discarded")], false],
		["does not hold work that it has applied", [record("held"), record("merged")], false],
		["does not hold work by a later run of the same id", [record("held", { startedAt: 2 })], false],
		["does not hold work by a run that started with it", [record("held", { id: "2" })], false],
		["holds nothing by an entry that is no record", [undefined, { run }], false],
	])("%s", (_, records, expected) => expect(stillHolds(records, run)).toBe(expected));
});

test("held work that is gone is not said to have been pruned", () => {
	expect(goneReason("held-1-5")).toMatch(/^this work is no longer held/);
	expect(goneReason("run-1-5")).toMatch(/^the saved files are gone/);
});

test.each([
	[false, "This conversation is not saved"],
	[true, "A conversation in /p was not saved and was cut off"],
])("the notice of held work that was left as patches has each file on a line of its own (%#)", (wasCutOff, cause) => {
	const saved = [
		{ project: "/p", files: ["/a", "/b"] },
		{ project: "/p", files: ["/c"] },
	];
	expect(patchesNotice(saved, wasCutOff).split("\n")).toEqual([
		`${cause}, so its held work is left in these files. git apply takes a patch, in the project's top folder.`,
		"  /a",
		"  /b",
		"  /c",
	]);
});

test.each([
	[ended("1", { copy: { key: "k" } }), ["k"]],
	[ended("1", { copy: {} }), []],
	[ended("1", {}), []],
	[ended("1"), []],
	[undefined, []],
])("the held work of %j is stored under %j", (run, keys) => expect(heldKeys(run)).toEqual(keys));

test("a file is left whole if only its new version is saved", () => {
	const large = step("large", unsaved("x"), "2");
	expect(leftWhole([step("a", "1", "2"), large, step("gone", unsaved("x"), null)])).toEqual([large]);
});
