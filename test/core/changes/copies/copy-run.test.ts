import { describe, expect, test } from "vitest";
import * as CopyRun from "../../../../src/core/changes/copies/copy-run.ts";
import { step } from "../builders.ts";

const earlier = [step("a", "1", "2"), step("b", "1", "2")];
const FILLED = { conflicting: earlier, linked: ["/p/deps"], missing: ["/p/data"] };
const after = (...events) => events.reduce(CopyRun.reduceCopyRun, CopyRun.startedIn(FILLED));
const command = (text, at) => ({ type: "commandStarted", text, at });

test("a run begins in a copy that is up to date", () =>
	expect(after()).toEqual({ ...FILLED, conflicts: [], mayHaveProcess: false, isBehind: false, isClosed: false }));

describe("its commands", () => {
	test("have not run at first", () => expect(CopyRun.ranCommands(after())).toBe(false));
	test("have run once one starts", () => expect(CopyRun.ranCommands(after(command("ls", 0)))).toBe(true));
	test("count from the first", () => expect(after(command("ls", 3), command("ls", 4)).firstCommandAt).toBe(3));
	test("leave no process as a rule", () => expect(after(command("ls", 3)).mayHaveProcess).toBe(false));
	test("may leave a process if any of them does", () =>
		expect(after(command("serve &", 3), command("ls", 4)).mayHaveProcess).toBe(true));
});

describe("a merge", () => {
	const started = { type: "mergeStarted", work: earlier };
	const stopped = { type: "mergeEnded", left: [{ path: "/p/b" }] };
	test("that never ends has landed nothing", () => expect(after(started).conflicts).toEqual(["/p/a", "/p/b"]));
	test("names the files that stopped it", () => expect(after(started, stopped).conflicts).toEqual(["/p/b"]));
	test("leaves the copy behind the project", () => expect(after(started, stopped).isBehind).toBe(true));
	test("is followed by a new filling, which keeps its conflicts", () => {
		const filled = { conflicting: [], linked: [], missing: [] };
		expect(after(stopped, { type: "filled", filled })).toMatchObject({
			...filled,
			conflicts: ["/p/b"],
			isBehind: false,
		});
	});
});

test("a run is closed", () => expect(after({ type: "closed" }).isClosed).toBe(true));

describe("conflict markers", () => {
	const work = [step("a", "3", "<"), step("b", "3", "4"), step("c", "1", "2")];
	test("are looked for only in the files that were given them", () =>
		expect(CopyRun.inMarkedFiles(after(), work)).toEqual(work.slice(0, 2)));
	test("that are still there give way to the work as it was before them", () =>
		expect(CopyRun.withoutMarkers(after(), work, ["/p/a"])).toEqual([earlier[0], work[1], work[2]]));
});

test.each([
	[{ edits: "a" }, "a"],
	[{ edits: "a", command: "" }, undefined],
	[{ reads: "a" }, undefined],
])("after a call that is %j, a hook is watched for writing %j", (kind, path) =>
	expect(CopyRun.fileForHooks(kind)).toBe(path),
);

describe("the facts of a copy", () => {
	const pair = { root: "/copy", original: "/p" };
	test("name the large places that the run made, and not its links or its repository", () => {
		const state = after({ type: "mergeEnded", left: [{ path: "/p/b" }] });
		expect(CopyRun.factsOfCopy(state, pair, ["/copy/.git", "/copy/deps", "/copy/out", "/copy/sub/.git"])).toEqual({
			conflicts: ["/p/b"],
			missing: ["/p/data"],
			unwatched: ["/p/out", "/p/sub/.git"],
		});
	});
	test("name no such place before a snapshot", () => expect(CopyRun.factsOfCopy(after(), pair).unwatched).toEqual([]));
	test("are empty after a crash", () =>
		expect(CopyRun.NOTHING_ELSE_KNOWN).toEqual({ conflicts: [], missing: [], unwatched: [], behindLinks: [] }));
});

test("hooks of two of pi's events run after a call", () =>
	expect(CopyRun.AFTER_CALL_EVENTS).toEqual(["tool_result", "tool_execution_end"]));
