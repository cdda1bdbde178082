import { describe, expect, test } from "vitest";
import {
	formattedPaths,
	ignoredPlace,
	netSteps,
	ownSteps,
	pathsOf,
	reversed,
	StoredStep,
} from "../../../src/core/changes/file-step.ts";
import {
	asWindowsPath,
	containedName,
	foldersAbove,
	isWithin,
	isWithinAny,
	lastName,
	mentions,
	moved,
	plainSpelling,
	withOtherCase,
} from "../../../src/core/changes/real-paths.ts";
import { ABSENT, hashOf, isSame, unsaved } from "../../../src/core/changes/version.ts";
import { file, ignored, step } from "./builders.ts";

describe("versions", () => {
	test.each([
		["file:ab12", "ab12"],
		["link:cd", "cd"],
		["absent", undefined],
		["unsaved:file:ab", undefined],
		["file:ab/../x", undefined],
	])("%s has the copy %s", (id, hash) => expect(hashOf({ id, mode: 0 })).toBe(hash));

	const large = { ...unsaved("s", 0o644), stamp: "s" };
	test.each([
		["equal files", file("a", { stamp: "1" }), file("a", { stamp: "2" }), true],
		["files that differ in mode", file("a"), file("a", { mode: 0o600 }), false],
		["saved files that share only a stamp", file("a", { stamp: "s" }), file("b", { stamp: "s" }), false],
		["an unsaved file and its later copy", large, file("a", { stamp: "s" }), true],
		["a copy and its earlier unsaved file", file("a", { stamp: "s" }), large, true],
		["an unsaved file and one with another stamp", large, file("a", { stamp: "t" }), false],
		["an unsaved file and no file", unsaved("x"), ABSENT, false],
	])("%s are the same or not", (_, a, b, expected) => expect(isSame(a, b)).toBe(expected));
});

describe("steps", () => {
	test("that follow each other are joined, in the order of their paths", () => {
		const steps = [
			step("b", "1", "2", { doubtful: true }),
			step("a", null, "1"),
			step("c", "1", "2"),
			step("b", "2", "3", { author: "command", at: 5 }),
		];
		expect(netSteps(steps)).toEqual([
			step("a", null, "1"),
			step("b", "1", "3", { at: 5, doubtful: true }),
			step("c", "1", "2"),
		]);
	});

	test("keep an unknown author and a later doubt when joined", () => {
		const later = { author: "unknown", doubtful: true };
		expect(netSteps([step("a", "1", "2"), step("a", "2", "3", later)])).toEqual([step("a", "1", "3", later)]);
	});

	test.each([
		["with someone else's change between them", [step("a", "1", "2"), step("a", "3", "4")]],
		["that only start alike", [step("a", "1", "2"), step("a", "1", "3")]],
		["that only end alike", [step("a", "1", "3"), step("a", "2", "3")]],
	])("%s stay apart", (_, steps) => expect(netSteps(steps)).toEqual(steps));

	test("that two runs recorded count once", () => {
		expect(netSteps([step("a", "1", "2"), step("a", "1", "2")])).toEqual([step("a", "1", "2")]);
	});

	test("are a run's own unless they cancel out or happened meanwhile", () => {
		const kept = [step("a", "1", "2"), step("a", "2", "3")];
		const others = [step("b", null, "1"), step("b", "1", null), step("a", "3", "4", { author: "meanwhile" })];
		expect(ownSteps([...kept, ...others])).toEqual(kept);
	});

	test("can be reversed", () => expect(reversed(step("a", "1", null))).toEqual(step("a", null, "1")));

	test("name each path once", () => expect(pathsOf([step("a", "1", "2"), step("a", "2", "3")])).toEqual(["/p/a"]));

	test.each([
		[step("d/a", null, ignored("1", "d"), { author: "command" }), "/p/d"],
		[step("d/a", ignored("1", "d"), null, { author: "command" }), "/p/d"],
		[step("d/a", ignored("1", "d"), "2", { author: "command" }), undefined],
		[step("d/a", null, ignored("1", "d")), undefined],
	])("lie in an ignored place unless an edit asked for them (%#)", (given, place) =>
		expect(ignoredPlace(given)).toBe(place),
	);

	test("may be formatted later only where they leave a saved file that is not ignored", () => {
		const steps = [
			step("a", "1", "2"),
			step("b", "1", null),
			step("c", "1", unsaved("s")),
			step("d", null, ignored("1", "d"), { author: "command" }),
		];
		expect(formattedPaths(steps)).toEqual(["/p/a"]);
	});

	test.each([
		{ author: "nobody" },
		{ doubtful: 1 },
		{ path: 1 },
		{ after: { id: "absent" } },
		{ after: { ...ABSENT, stamp: 1 } },
	])("are not read back with %j", (damage) => expect(StoredStep.is(step("a", "1", "2", damage))).toBe(false));
});

describe("places", () => {
	test.each([
		["/p", "/p", true],
		["/p", "/p/a", true],
		["/p", "/project", false],
		["/p/a", "/p", false],
		["/q", "/p/q", false],
		["/", "/p", true],
		["C:\\p", "C:\\p\\a", true],
		["C:\\", "C:\\p", true],
		["C:\\p", "D:\\p\\a", false],
	])("%s holds %s: %s", (folder, path, expected) => expect(isWithin(folder, path)).toBe(expected));

	test("a path moves with its folder", () => expect(moved("/p/a", "/p", "/copy/p")).toBe("/copy/p/a"));
	test("a path outside the folder does not move", () => expect(moved("/pq/a", "/p", "/copy")).toBe("/pq/a"));
	test("a path's folders come from the top down", () => expect(foldersAbove("/p/a\n/b")).toEqual(["/p", "/p/a\n"]));
	test("a name is the last part on either platform", () => expect(lastName("C:\\p/a\\b")).toBe("b"));

	test.each([
		["/p/a", true],
		["/p/a/b/c", true],
		["/p/ab", false],
	])("%s is in a set of places: %s", (path, expected) => expect(isWithinAny(new Set(["/p/a"]), path)).toBe(expected));

	test.each([
		["sed -i x src/a.js", true],
		["a.js", true],
		["cat data.js 'a.js'", true],
		["cat data.js", false],
		["cat a.json", false],
		["cat my-a.js", false],
		["npm test", false],
	])("%s mentions a.js: %s", (command, expected) => expect(mentions(command, "/p/src/a.js")).toBe(expected));

	test.each([
		["src/a", "src/a"],
		["..\\..\\a", "__/__/a"],
		["D:\\other\\a", "D/other/a"],
		["\\\\server\\share\\a", "server/share/a"],
		["a:b", "a:b"],
		["x/a:/b", "x/a:/b"],
	])("%s is laid out for a diff as %s", (name, contained) => expect(containedName(name)).toBe(contained));

	test.each([
		["/c/code/a", "C:\\code\\a"],
		["/mnt/d/a", "D:\\a"],
		["/cygdrive/E", "E:\\"],
		["/code/a", "/code/a"],
		["/c/a\\b", "/c/a\\b"],
		["x/c/a", "x/c/a"],
	])("%s is %s on Windows", (path, native) => expect(asWindowsPath(path)).toBe(native));

	test.each([
		["app", "APP"],
		["App", "app"],
	])("%s in another case is %s", (name, other) => expect(withOtherCase(name)).toBe(other));
});

test("spellings that look alike have one plain spelling", () => {
	expect(plainSpelling("Bob’s\u00a0cafe\u0301\u202fnotes’")).toBe("Bob's caf\u00e9 notes'");
});
