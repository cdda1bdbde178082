import { expect, test } from "vitest";
import {
	closingWork,
	cutOffRuns,
	isStillThere,
	keysToRecover,
	recordCompleted,
} from "../../../../src/core/changes/store/recovery.ts";
import { ended } from "../builders.ts";

const revived = (watcher, original, ...ids) => ({
	watcher,
	original,
	accounts: new Map(ids.map((id) => [id, { header: { id } }])),
});

test("each run that was cut off is found once, with its copy if it had one", () => {
	const watchers = [revived("project", undefined, "1", "2"), revived("spare", "/p"), revived("copy", "/p", "2")];
	expect(cutOffRuns(watchers)).toEqual([
		{ header: { id: "1" }, project: "project" },
		{ header: { id: "2" }, project: "project", copy: "copy" },
	]);
});

test("held work is looked for first, in the nearest conversation first", () =>
	expect(keysToRecover(ended("3"), ["own", "parent"])).toEqual([
		"own/held-3-1",
		"parent/held-3-1",
		"own/run-3-1",
		"parent/run-3-1",
	]));

test("a record is completed without the subjects of its commits", () => {
	const commits = (subject) => ({ commits: { items: [{ hash: "abc", subject }], total: 1 } });
	expect(recordCompleted(ended("3"), commits("was"))).toEqual([
		{ type: "revise", id: "3", revision: { changes: commits("") } },
	]);
});

test("a checkpoint without a summary completes no record", () =>
	expect(recordCompleted(ended("3"), undefined)).toEqual([]));

test.each([
	["quit", true, { endsUnsaved: false, keepsHouse: true }],
	["quit", false, { endsUnsaved: true, keepsHouse: true }],
	["new", false, { endsUnsaved: true, keepsHouse: false }],
	["reload", false, { endsUnsaved: false, keepsHouse: false }],
	["fork", false, { endsUnsaved: false, keepsHouse: false }],
])("at %s, a conversation that is saved (%s) has this left to do: %j", (reason, isSaved, work) =>
	expect(closingWork(reason, isSaved)).toEqual(work),
);

test.each([
	["another process that is running", { pid: 2, isTaken: true, wroteAt: 0 }, true],
	["another process that has ended", { pid: 2, isTaken: false, wroteAt: 10 }, false],
	["this process", { pid: 1, isTaken: true, wroteAt: 10 }, true],
	["an earlier process with our id", { pid: 1, isTaken: true, wroteAt: 9 }, false],
])("%s (%j) is still there or not", (_, writer, expected) =>
	expect(isStillThere(writer, { pid: 1, startedAt: 10 })).toBe(expected),
);
