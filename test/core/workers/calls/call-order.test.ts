import { expect, test } from "vitest";
import { VERIFY_CALL } from "../../../../src/core/runs/live/progress.ts";
import {
	callsToAwait,
	endingCall,
	isRead,
	NO_OPEN_CALLS,
	reduceOpenCalls,
	reportedId,
	startingCall,
} from "../../../../src/core/workers/calls/call-order.ts";
import { added, builtin } from "../disk.ts";

const call = (stage, more = {}) => ({ id: "1", name: "bash", isNested: false, onlyReads: false, stage, ...more });

test.each([
	[builtin("read"), true],
	[added("lookup", { readOnly: true }), true],
	[builtin("bash"), false],
	[builtin("codemode"), false],
	[undefined, false],
])("whether %j is a read is %s", (tool, expected) => {
	expect(isRead(tool)).toBe(expected);
});

test("of calls with one id, the first that has not begun starts", () => {
	const open = [call("judged", { id: "2" }), call("returned"), call("executing"), call("judged"), call("judged")];
	expect(startingCall(open, "1")).toBe(open[3]);
	expect(startingCall(open, "3")).toBeUndefined();
});

test("a call that has returned ends before any other", () => {
	const others = [call("returned", { id: "2" }), call("returned", { name: "read" })];
	const open = [...others, call("executing"), call("returned"), call("judged")];
	expect(endingCall(open, "1", "bash")).toBe(open[3]);
});

test("otherwise the latest that never began ends", () => {
	const open = [call("judged"), call("announced"), call("executing")];
	expect(endingCall(open, "1", "bash")).toBe(open[1]);
});

const reading = call("executing", { onlyReads: true });
const writing = call("returned");
const open = [reading, writing, call("executing", { isNested: true }), call("judged")];

test("a read waits only for earlier changes", () => {
	expect(callsToAwait(open, call("judged", { onlyReads: true }))).toEqual([writing]);
});

test("a change waits for every earlier call", () => {
	expect(callsToAwait(open, call("judged"))).toEqual([reading, writing]);
});

test("a tool's own call waits for nothing", () => {
	expect(callsToAwait(open, call("judged", { isNested: true }))).toEqual([]);
});

const announced = (id, more) => ({ type: "announced", id, name: "read", args: { path: "a" }, ...more });
const openAfter = (...events) => events.reduce(reduceOpenCalls, NO_OPEN_CALLS).open;
const stagesAfter = (...events) => openAfter(...events).map(({ stage }) => stage);

test("an announced call is open, and has not run", () => {
	const kind = { isNested: false, isCheck: false, onlyReads: true };
	expect(openAfter(announced("a", { tool: builtin("read") }))).toEqual([
		{ number: 1, id: "a", name: "read", args: { path: "a" }, ...kind, stage: "announced", hasRun: false },
	]);
});

test.each([
	["script", { isNested: true, isCheck: false }],
	[VERIFY_CALL, { isNested: true, isCheck: true }],
])("a call that %s made is nested", (parent, kind) => {
	expect(openAfter(announced("a", { parent }))[0]).toMatchObject(kind);
});

test("the hooks judge the latest call with an id", () => {
	const events = [announced("a"), announced("a"), announced("b"), { type: "judged", id: "a" }];
	expect(stagesAfter(...events)).toEqual(["announced", "judged", "announced"]);
});

test("a call that was never announced changes nothing", () => {
	expect(stagesAfter(announced("a"), { type: "judged", id: "b" })).toEqual(["announced"]);
});

test.each(["executing", "returned"])("one call is %s at a time", (type) => {
	expect(stagesAfter(announced("a"), announced("a"), { type, number: 1 })).toEqual([type, "announced"]);
});

test("a call has run once it is admitted", () => {
	expect(openAfter(announced("a"), { type: "admitted", number: 1 })[0].hasRun).toBe(true);
});

test("the number of a call that has ended is not used again", () => {
	const open = openAfter(announced("a"), announced("a"), { type: "ended", number: 2 }, announced("a"));
	expect(open.map(({ number }) => number)).toEqual([1, 3]);
});

test("a check's call is reported as the check", () => {
	expect(reportedId("a", VERIFY_CALL)).toBe(VERIFY_CALL);
	expect(reportedId("a", "script")).toBe("a");
});
