import { describe, expect, test } from "vitest";
import { ABSENT } from "../../../../src/core/changes/version.ts";
import { outcomeOfEdit } from "../../../../src/core/changes/watch/claims.ts";
import { FULL_ROOM, MB } from "../../../../src/core/changes/watch/coverage.ts";
import {
	areModesStale,
	caveatsOf,
	mayGetBaseline,
	namedToSave,
	needsLastSnapshot,
	needsModes,
	needsSnapshotToLearn,
	needsTouchedFiles,
	seenIn,
	turnOfModes,
	watchingOf,
} from "../../../../src/core/changes/watch/watching.ts";

const PLAIN = { root: "/p" };
const SMALL = { root: "/p", baseline: { borrows: false } };
const LARGE = { root: "/p", baseline: { borrows: true } };
const opened = { type: "opened", header: { id: "1" } };
const started = (call, run = "1") => ({ type: "commandStarted", command: { call, run, text: "" } });
const AT_WORK = [opened, started(1)];
const BETWEEN = [...AT_WORK, { type: "commandEnded", call: 1 }];
const seen = { type: "seen", at: 0, files: [{ path: "/p/known", now: ABSENT }], passedOver: ["/p/big"] };
const snapshot = { type: "snapshotEnded", beganAt: 900, at: 1000, room: { tracked: 1, data: 2 } };

describe("a watcher", () => {
	test("begins with all its room", () => {
		expect(watchingOf(PLAIN, [])).toMatchObject({ subject: PLAIN, room: FULL_ROOM, lastCall: 0, hasFailed: false });
	});
	test("keeps the time of its last snapshot, and the room that is left", () => {
		expect(watchingOf(PLAIN, [snapshot, opened])).toMatchObject({ lastSnapshotAt: 900, room: snapshot.room });
	});
	test.each([
		[[started(3), { type: "editStarted", call: 2, paths: [] }], 3],
		[[{ type: "editStarted", call: 4, paths: [] }, started(3)], 4],
	])("knows the highest number of a call (%#)", (events, call) =>
		expect(watchingOf(PLAIN, events).lastCall).toBe(call),
	);
	test("notes each of a run's caveats, and each file that it wrote elsewhere, once", () => {
		const notes = [["a"], ["b", "/p/x"], ["a", "/p/x"], ["a"]].map(([caveat, elsewhere]) => ({
			type: "noted",
			run: "1",
			caveat,
			elsewhere,
		}));
		const account = watchingOf(PLAIN, [opened, ...notes]).accounts.get("1");
		expect(account).toMatchObject({ caveats: ["a", "b"], elsewhere: ["/p/x"] });
	});
	test("remembers why git failed", () => {
		const state = watchingOf(LARGE, [{ type: "gitFailed", failure: "slow" }]);
		expect(state).toMatchObject({ hasFailed: true, failure: "slow" });
	});
	test("asks git again once it is revived", () => {
		const state = watchingOf(PLAIN, [
			{ type: "gitFailed", failure: "slow" },
			{ type: "subject", subject: LARGE },
		]);
		expect(state).toMatchObject({ subject: LARGE, failure: undefined });
	});
	test.each([
		[PLAIN, [], true],
		[PLAIN, [seen], false],
		[SMALL, [], false],
		[{ ...PLAIN, original: "/o" }, [], false],
	])("gets a baseline only before its first listing of a project (%#)", (subject, events, expected) => {
		expect(mayGetBaseline(watchingOf(subject, events))).toBe(expected);
	});
});

describe("modes", () => {
	test("are read only in a large repository that is no copy", () => {
		const subjects = [PLAIN, SMALL, LARGE, { ...LARGE, original: "/o" }];
		expect(subjects.filter((subject) => needsModes(watchingOf(subject, [])))).toEqual([LARGE]);
	});
	test.each([
		[LARGE, BETWEEN, true],
		[LARGE, [opened], false],
		[SMALL, BETWEEN, false],
	])(
		"are compared again where git stands in for files, once a run has begun a command (%#)",
		(subject, events, expected) => {
			expect(needsTouchedFiles(watchingOf(subject, events))).toBe(expected);
		},
	);
	test.each([
		[LARGE, [opened], true],
		[LARGE, BETWEEN, false],
		[SMALL, [opened], true],
		[{ ...SMALL, original: "/o" }, [opened], false],
	])("are stale until a run has begun a command (%#)", (subject, events, expected) => {
		expect(areModesStale(watchingOf(subject, events))).toBe(expected);
	});
	test.each([
		[[...AT_WORK, snapshot], 1049, "wait"],
		[[...AT_WORK, snapshot], 1050, "read"],
		[[...BETWEEN, snapshot], 1249, "wait"],
		[[...BETWEEN, snapshot], 1250, "read"],
		[[...AT_WORK, snapshot, { type: "snapshotBegan" }], 9000, "wait"],
		[[...BETWEEN, snapshot, { type: "closed", run: "1" }], 9000, "stop"],
	])("are read while a run is at work and all is quiet (%#)", (events, now, turn) => {
		expect(turnOfModes(watchingOf(LARGE, events), now)).toBe(turn);
	});
});

describe("the files that a command names", () => {
	const sized = (...paths) => paths.map((path) => ({ path, size: MB }));
	const alone = watchingOf(LARGE, [seen, ...AT_WORK]);
	test("are saved if they are small and only git has them", () => {
		const named = [...sized("/p/a", "/p/a", "/p/known", "/p/big/a", "/other"), { path: "/p/b", size: MB + 1 }];
		expect(namedToSave(alone, named)).toEqual(["/p/a"]);
	});
	test("are saved up to 20", () => {
		expect(namedToSave(alone, sized(...Array.from({ length: 21 }, (_, index) => `/p/${index}`)))).toHaveLength(20);
	});
	test("are not saved while another command runs", () => {
		expect(namedToSave(watchingOf(LARGE, [...AT_WORK, started(2)]), sized("/p/a"))).toEqual([]);
	});
});

test.each([
	[[started(2, null), ...AT_WORK], ["/p/known", "/p/a"], true],
	[AT_WORK, ["/p/known"], false],
	[[started(2, null)], ["/p/a"], false],
])("an unknown file needs a snapshot while a run's command is at work (%#)", (events, paths, expected) => {
	expect(needsSnapshotToLearn(watchingOf(LARGE, [seen, ...events]), paths)).toBe(expected);
});

test.each([
	[BETWEEN, false, PLAIN, 0, true],
	[BETWEEN, false, SMALL, 0, true],
	[BETWEEN, false, LARGE, 999, false],
	[BETWEEN, false, LARGE, 1000, true],
	[BETWEEN, true, SMALL, 0, false],
	[[opened], false, SMALL, 0, false],
	[AT_WORK, true, LARGE, 0, true],
])(
	"a last snapshot is taken only where a command may have changed more (%#)",
	(events, inCopy, subject, age, expected) => {
		const state = watchingOf(subject, [...events, snapshot]);
		expect(needsLastSnapshot(state, "1", inCopy, 900 + age)).toBe(expected);
		expect(needsLastSnapshot(state, "2", inCopy, 900 + age)).toBe(false);
	},
);

describe("a snapshot", () => {
	const listing = { passedOver: new Set(["/p/big"]), problems: [] };
	const whole = { at: 0, listing, files: seen.files, refs: { tips: [] }, withOthers: true };
	const broken = { ...whole, listing: { ...listing, failure: "slow", problems: ["denied"] }, refs: "corrupt" };

	test("reports all that it has read", () =>
		expect(seenIn(whole, PLAIN)).toEqual({ ...seen, refs: { tips: [] }, withOthers: true }));
	test("reports nothing of what it could not read", () =>
		expect(seenIn(broken, PLAIN)).toEqual({ ...seen, passedOver: undefined, withOthers: true }));
	test("of a private copy has no other authors", () =>
		expect(seenIn(whole, { original: "/o" }).withOthers).toBe(false));
	test("that read everything has no caveat", () => expect(caveatsOf(whole)).toEqual([]));
	test("names each thing that it could not read", () => {
		expect(caveatsOf(broken)).toEqual([
			"its commands may have changed more than was seen: slow",
			"a part was not watched: denied",
			"commits were not watched: corrupt",
		]);
	});
});

describe("an edit call", () => {
	const edit = { run: "1", file: "key", path: "/p/a", before: "x", after: "x" };
	test.each([
		["changed its file", { after: "y" }, true, { event: { type: "edited", ...edit, after: "y" } }],
		["wrote the same content", { saysItWrote: true }, true, { wroteElsewhere: false }],
		["says it wrote an untouched file", { saysItWrote: true }, false, { wroteElsewhere: true }],
		["failed on a file that its run holds", { hadClaim: true }, false, {}],
		["failed on any other", {}, false, { event: { type: "released", run: "1", file: "key" } }],
	])("that %s has this outcome", (_, more, isTouched, outcome) => {
		expect(outcomeOfEdit({ ...edit, ...more }, isTouched)).toEqual(outcome);
	});
});
