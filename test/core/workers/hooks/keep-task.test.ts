import { expect, test } from "vitest";
import { droppedTasks, holdsTask, outlineOf } from "../../../../src/core/workers/hooks/keep-task.ts";

const task = (timestamp, text = `do ${timestamp}`) => ({ role: "user", timestamp, text: `<task>\n${text}\n</task>` });
const step = (role, timestamp) => ({ role, timestamp, text: "" });
const summary = { role: "user", timestamp: 9, text: "summary" };

test("only a user's message can hold a task", () => {
	expect(holdsTask(task(1))).toBe(true);
	expect(holdsTask(summary)).toBe(false);
	expect(holdsTask({ ...task(1), role: "assistant" })).toBe(false);
});

test("a task that a hook has rewritten whole is not dropped", () => {
	expect(droppedTasks([task(1), summary], [task(2)])).toEqual([]);
});

test.each([
	["before the first reply", [summary, step("assistant", 1), step("toolResult", 2)], 1],
	["before a result whose call went with it", [summary, step("toolResult", 2), step("assistant", 3)], 1],
	["after earlier steps", [step("assistant", 0), step("toolResult", undefined), step("assistant", 2)], 2],
	["at the end where no step follows", [summary, summary], 2],
])("a dropped task goes %s", (_, after, to) => {
	expect(droppedTasks([step("system", 0), task(1)], after)).toEqual([{ from: 1, to }]);
});

test("a task without a time goes before every step", () => {
	expect(droppedTasks([task(undefined)], [summary, step("assistant", 0)])).toEqual([{ from: 0, to: 1 }]);
});

test("a task is known by its time or its text, and the dropped ones come last first", () => {
	const before = [task(1), task(2), task(3), task(4)];
	const after = [step("assistant", 1), task(2, "redacted"), task(7, "do 3")];
	expect(droppedTasks(before, after)).toEqual([
		{ from: 3, to: 3 },
		{ from: 0, to: 0 },
	]);
});

test("only the text of a user's message is in its outline", () => {
	expect(outlineOf({ role: "user", timestamp: 1, content: "a" })).toEqual({ role: "user", timestamp: 1, text: "a" });
	expect(outlineOf({ role: "toolResult", timestamp: 1, content: "a" })).toEqual(step("toolResult", 1));
});
