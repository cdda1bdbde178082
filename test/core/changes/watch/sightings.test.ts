import { describe, expect, test } from "vitest";
import { ABSENT, isMorePrivate, isRecent, stampOf } from "../../../../src/core/changes/version.ts";
import { hasRunWithCommands, isRunningCommand } from "../../../../src/core/changes/watch/attribution.ts";
import { FULL_ROOM, MB } from "../../../../src/core/changes/watch/coverage.ts";
import {
	planReadings,
	saveLimit,
	sightingOf,
	vanishedPlaces,
	watchedPaths,
	withFolderModes,
	withUnreadableNames,
} from "../../../../src/core/changes/watch/sightings.ts";
import { file } from "../builders.ts";

const folder = (accounts, commands = []) => ({
	accounts: new Map(accounts.map((account) => [account.header.id, account])),
	commands,
});
const account = (id, more = {}) => ({ header: { id, prompt: 5 }, steps: [], ranCommands: false, ...more });

test.each([
	[true, undefined, false, Infinity],
	[true, "/p/dist", false, -1],
	[false, undefined, true, 16 * 2 ** 20],
	[false, undefined, false, -1],
])(
	"work in a copy is saved whole, and any other file only if there is room (%#)",
	(savesAll, ignoredAs, hasRoom, expected) => {
		expect(saveLimit({ savesAll, ignoredAs, hasRoom })).toBe(expected);
	},
);

describe("a known file that has changed", () => {
	const GONE = { path: "/p/a", now: ABSENT };
	const SEEN = { folders: [0o700, undefined] };

	test("had the folder modes that were last read, or else those that it was saved with", () => {
		const { was } = withFolderModes(GONE, file("x", { folderModes: [0o755, 0o750] }), SEEN);
		expect(was).toEqual(file("x", { folderModes: [0o700, 0o750] }));
	});
	test("had none if it was not there", () => {
		expect(withFolderModes(GONE, ABSENT, SEEN)).toEqual(GONE);
	});
});

describe("a snapshot", () => {
	const ON_DISK = { stamp: "s", size: 5 };
	function plan({ last, listed, now, ...more }) {
		const state = {
			...folder([account("1", { ranCommands: true })]),
			known: new Map(last && [["/p/d/a", last]]),
			subject: { root: "/p" },
			passedOver: [],
			room: FULL_ROOM,
			...more,
		};
		return planReadings(state, { files: new Map(listed && [["/p/d/a", listed]]) }, new Map([["/p/d/a", now]]));
	}
	const CHANGED = { tracked: true, inBaseline: "d/a" };

	test("looks at the files that are known and those that are listed", () => {
		const paths = watchedPaths({ known: new Map([["/a", ABSENT]]) }, { files: new Map([["/b", {}]]) });
		expect([...paths]).toEqual(["/a", "/b"]);
	});

	test.each([
		["has its old stamp", { last: file("x", { stamp: "s" }), now: ON_DISK }, 0],
		["has another stamp", { last: file("x", { stamp: "t" }), now: ON_DISK }, 1],
		["was read just after a write", { last: file("x", { stamp: "s", recent: true }), now: ON_DISK }, 1],
		["is gone", { last: file("x") }, 1],
		["is still gone", { last: ABSENT, listed: CHANGED }, 0],
		["git misses", { listed: CHANGED }, 1],
		["has a staged deletion", { listed: { tracked: true, isUnchanged: true } }, 0],
		["is untracked and went before it was read", { listed: {} }, 0],
	])("reads a file that %s, or does not", (_, given, count) => expect(plan(given).readings).toHaveLength(count));

	test.each([
		["git's", { listed: CHANGED }, { fromGit: "d/a", isNew: false }],
		["new", { listed: {} }, { isNew: true }],
		["known", { listed: CHANGED, last: file("x") }, { isNew: false }],
		["unchanged", { listed: { isUnchanged: true } }, { isNew: false }],
		["in a place that was passed over", { listed: {}, passedOver: ["/p/d"] }, { isNew: false }],
		["in the first snapshot", { listed: CHANGED, passedOver: undefined }, { isNew: false }],
		["changed before any command", { listed: CHANGED, accounts: new Map() }, { isNew: false }],
		["ignored", { listed: { ignoredAs: "/p/d" } }, { isNew: true, ignoredAs: "/p/d" }],
	])("knows the past of a file that is %s", (_, given, expected) => {
		expect(plan({ ...given, now: ON_DISK }).readings).toEqual([{ path: "/p/d/a", limit: 16 * MB, ...expected }]);
	});

	test.each([
		[{ listed: CHANGED }, undefined],
		[{ now: { size: 17 * MB, stamp: "s" } }, -1],
		[{ now: { size: 17 * MB, stamp: "s" }, subject: { original: "/o" } }, Infinity],
	])("saves nothing of a file that is gone, and a large one only in a copy (%#)", (given, limit) => {
		expect(plan(given).readings[0].limit).toBe(limit);
	});

	test.each([
		[{ listed: {}, now: ON_DISK }, 5],
		[{ listed: CHANGED, now: ON_DISK }, 0],
		[{ last: file("x") }, 0],
	])("takes room for untracked data only (%#)", (given, bytes) => {
		expect(plan(given).room).toEqual({ ...FULL_ROOM, data: FULL_ROOM.data - bytes });
	});

	test.each([
		["/p/\ufffd", undefined, ["old", "a file's name is not UTF-8"]],
		["/p/\ufffd", ON_DISK, ["old"]],
		["/p/a", undefined, ["old"]],
	])("says so if it cannot find a file by its name (%#)", (path, now, problems) => {
		const onDisk = new Map([["/p/b", ON_DISK]]).set(path, now);
		expect(withUnreadableNames({ problems: ["old"] }, onDisk)).toEqual({ problems });
	});
});

test.each([
	[false, { version: file("old"), modes: { folders: [] } }, file("old", { mode: 0o600, folderModes: [] })],
	[false, { modes: { folders: [] } }, { id: "unsaved:lost by git", mode: 0 }],
	[true, undefined, ABSENT],
	[false, undefined, undefined],
])("a file that is first seen was git's, or absent, or is not known to have changed (%#)", (isNew, past, was) => {
	const saved = file("new", { mode: 0o600 });
	expect(sightingOf({ path: "/p/a", ignoredAs: "/p", isNew }, saved, past)).toEqual({
		path: "/p/a",
		now: { ...saved, ignoredAs: "/p" },
		was,
	});
});

test("a file that was not saved is seen as absent", () => {
	expect(sightingOf({ path: "/p/a", ignoredAs: "/p", isNew: false }).now).toEqual(ABSENT);
});

test("a place that was passed over and is gone counts as deleted", () => {
	expect(vanishedPlaces(["/a", "/b"], new Set(["/b"]))).toEqual([
		{ path: "/a", now: ABSENT, was: { id: "unsaved:passed over", mode: 0, ignoredAs: "/a" } },
	]);
});

test("a folder knows whose commands run in it, and whether any have", () => {
	expect(isRunningCommand(folder([], [{ run: "1" }, { run: "2" }]), "2")).toBe(true);
	expect(hasRunWithCommands(folder([account("1"), account("2", { ranCommands: true })]))).toBe(true);
	expect(hasRunWithCommands(folder([account("1")]))).toBe(false);
});

test.each([
	[5_001_000_000n, 5020, true],
	[5_001_000_000n, 5021, false],
	[5_000_000_000n, 6999, true],
	[5_000_000_000n, 7000, false],
])("a file is recent for one tick of its disk's clock (%#)", (changedAt, now, expected) => {
	expect(isRecent(changedAt, now)).toBe(expected);
});

test("a stamp holds the inode, the size and both times", () => {
	expect(stampOf({ ino: 1n, size: 2n, mtimeNs: 3n, ctimeNs: 4n })).toBe("1:2:3:4");
});

test.each([
	[0o600, 0o044, true],
	[0o640, 0o044, true],
	[0o754, 0o055, true],
	[0o644, 0o044, false],
	[0o444, 0o664, false],
	[0o600, 0, false],
])("whether mode %d is more private than %d is %s", (mode, usual, expected) => {
	expect(isMorePrivate(mode, usual)).toBe(expected);
});
