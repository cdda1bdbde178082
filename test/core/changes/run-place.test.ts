import { expect, test } from "vitest";
import { folderToWatch, landingOf, NO_CALLS, placeOf, reduceCalls } from "../../../src/core/changes/run-place.ts";
import { ended, nameOf, step } from "./builders.ts";

test("a landing names the files that were changed", () =>
	expect(landingOf([step("a", "1", "2")], [], nameOf)).toEqual({ changed: ["a"] }));

test("a landing names the files that kept it from being merged", () =>
	expect(landingOf([], ["/p/b"], nameOf)).toEqual({ changed: [], conflicts: ["b"] }));

const find = (id) => [ended("1", { held: true }), ended("2", {})].find((run) => run.id === id);
test.each([
	["a run in the project may rely on what the run that it continues has read", { continues: "2" }, false, "2"],
	["a run in a copy may not", { continues: "2", isolate: "merge" }, true, undefined],
	["a run that continues held work is in a copy", { continues: "1" }, true, undefined],
])("%s", (_, run, isIsolated, continues) =>
	expect(placeOf(run, find)).toEqual({ isIsolated, continues, since: continues && 1 }),
);

const called = (asked) => ({ type: "called", asked });

test("a workspace remembers what its calls asked for", () =>
	expect([called("a"), called("b")].reduce(reduceCalls, NO_CALLS)).toEqual({ asked: ["a", "b"], isClosed: false }));

test("it still does once it is closed", () =>
	expect([called("a"), { type: "closed" }].reduce(reduceCalls, NO_CALLS)).toEqual({ asked: ["a"], isClosed: true }));

test.each([
	["/p/sub", false, "/p"],
	["/p/sub", true, "/p/sub"],
	["/other", false, "/other"],
])("a run in %s (in a repository: %s) is watched from %s", (cwd, isInRepository, folder) =>
	expect(folderToWatch(cwd, "/p", isInRepository)).toBe(folder),
);

test("a context began with the first of the runs that it has passed through", () => {
	const runs = [
		{ id: "1", startedAt: 5 },
		{ id: "2", startedAt: 9, continues: "1" },
	];
	expect(placeOf({ id: "3", continues: "2" }, (id) => runs.find((run) => run.id === id)).since).toBe(5);
});
