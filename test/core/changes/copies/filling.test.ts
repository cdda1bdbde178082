import { describe, expect, test } from "vitest";
import {
	carriedSteps,
	filesToWrite,
	filledEvent,
	largePlaces,
	markingRequest,
	modeInCopy,
	pathsToLearn,
	repositoryParts,
	versionIn,
	withMarkers,
} from "../../../../src/core/changes/copies/filling.ts";
import { ABSENT, unsaved } from "../../../../src/core/changes/version.ts";
import { file, step } from "../builders.ts";

test("of the large places, only folders of dependencies are linked", () => {
	const places = ["/p/.git", "/p/node_modules", "/p/data", "/p/env"];
	expect(largePlaces(places, (path) => path === "/p/env")).toEqual({
		linked: new Set(["/p/node_modules"]),
		missing: ["/p/data", "/p/env"],
	});
});

test("a copy gets the files that differ, with the run's steps on top and deletions first", () => {
	const inProject = new Map(
		Object.entries({
			"/p/same": file("a"),
			"/p/new": file("a"),
			"/p/edited": file("a"),
			"/p/gone": ABSENT,
			"/p/deps/x": file("a"),
			"/outside": file("a"),
		}),
	);
	const inCopy = new Map(Object.entries({ "/c/same": file("a"), "/c/edited": file("a"), "/c/gone": file("a") }));
	const target = {
		root: "/c",
		original: "/p",
		inProject,
		inCopy,
		steps: [step("edited", "a", "b")],
		linked: new Set(["/p/deps"]),
	};
	expect(filesToWrite(target)).toEqual([
		["/p/gone", ABSENT],
		["/p/new", file("a")],
		["/p/edited", file("b")],
	]);
});

const PAIR = { root: "/copy", original: "/p" };
const knowing = (...paths) => ({ known: new Map(paths.map((path) => [path, file("1")])) });

test("the project's side of each file that the copy has or gets is read, unless it is known", () =>
	expect(pathsToLearn(PAIR, knowing("/p/a"), knowing("/copy/a", "/copy/b"), [step("c", "1", "2")])).toEqual([
		"/p/b",
		"/p/c",
	]));

test.each([
	["/p/a", file("1")],
	["/p/b", ABSENT],
])("%s is in the project as %j", (path, version) => expect(versionIn(knowing("/p/a"), path)).toEqual(version));

test("a copy takes the carried work that merges and the ignored files that were saved, and the rest conflicts", () => {
	const work = [step("a", "1", "2"), step("b", "1", "2")];
	const ignored = [step("out", null, "1"), step("large", null, unsaved("s"))];
	const plan = { writes: [step("a", "3", "4")], left: [{ path: "/p/b" }] };
	expect(carriedSteps({ work, ignored }, plan)).toEqual({
		clean: [plan.writes[0], ignored[0]],
		conflicting: [work[1]],
	});
});

describe("a conflict", () => {
	const conflict = step("a", "1", file("2", { mode: 0o755 }));
	const marked = { id: "file:ff", isClean: false };
	test("of texts is marked, also where one is missing", () =>
		expect(markingRequest(conflict, ABSENT)).toEqual({
			base: conflict.before,
			current: ABSENT,
			wanted: conflict.after,
		}));
	test("with a link is not", () => expect(markingRequest(conflict, { id: "link:aa", mode: 0 })).toBeUndefined());
	test("becomes a step from the project's file to the markers", () =>
		expect(withMarkers(conflict, file("3"), marked)).toEqual(step("a", "3", { id: "file:ff", mode: 0o755 })));
	test("with a deletion keeps the project's mode", () =>
		expect(withMarkers(step("a", "1", null), file("3"), marked).after.mode).toBe(0o644));
	test.each([undefined, { id: "file:ff", isClean: true }])("stays the run's step where git gives %j", (merged) =>
		expect(withMarkers(conflict, file("3"), merged)).toBe(conflict),
	);
});

test("a filled copy's watcher is told everything by the copy's paths", () => {
	const target = { ...PAIR, steps: [step("a", "1", "2")], linked: new Set(["/p/deps", "/p/env"]) };
	const placed = [
		{ source: "/p/a", version: file("2", { stamp: "old", recent: true }), stamp: "new" },
		{ source: "/p/out/b", version: file("1", { ignoredAs: "/p/out" }), stamp: "s" },
		{ source: "/p/large", version: unsaved("s") },
	];
	expect(filledEvent(target, "1", placed, ["/copy/built", "/copy/deps"])).toEqual({
		type: "filled",
		run: "1",
		files: [
			{ path: "/copy/a", now: file("2", { stamp: "new" }) },
			{ path: "/copy/out/b", now: file("1", { stamp: "s", ignoredAs: "/copy/out" }) },
			{ path: "/copy/large", now: ABSENT },
		],
		passedOver: ["/copy/built", "/copy/deps", "/copy/env"],
		steps: [step("a", "1", "2", { path: "/copy/a" })],
	});
});

test("a copy's repository gets the settings, refs, stash and real hooks, and no objects", () =>
	expect(repositoryParts(["pre-commit", "pre-push.sample"]).join(" ")).toBe(
		"config refs packed-refs reftable shallow info logs/refs/stash hooks/pre-commit",
	));

test.each([
	[0o755, undefined, 0o755],
	[0o755, 0o700, 0o700],
	[0o550, 0o755, 0o750],
	[undefined, 0o750, 0o750],
	[undefined, undefined, undefined],
])("a folder in a copy is as private as in the project and in the work, and writable (%#)", (real, inWork, mode) => {
	expect(modeInCopy(real, inWork)).toBe(mode);
});
