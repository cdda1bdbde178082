import { expect, test } from "vitest";
import { isUsersPart, joinedEntries, sharesMainState } from "../../../../src/core/workers/hooks/session-view.ts";
import { added, builtin } from "../disk.ts";

const result = (toolName) => ({ type: "message", message: { role: "toolResult", toolName } });
const mode = { type: "custom" };
const task = { type: "message", message: { role: "user" } };

test("the main conversation comes first without its reads, and a copied result stands once", () => {
	const main = [mode, result("read"), result("todo")];
	const own = [task, result("todo"), result("read")];
	expect(joinedEntries(main, own, [added("todo"), builtin("read")])).toEqual([
		mode,
		result("todo"),
		task,
		result("read"),
	]);
});

test.each([
	[added("todo"), {}, true],
	[added("outline"), { path: "a" }, false],
	[added("lookup", { readOnly: true }), {}, false],
	[added("bash"), {}, false],
])("whether %j with %j shares the main conversation's state is %s", (tool, input, expected) => {
	expect(sharesMainState(tool, input)).toBe(expected);
});

test("the screen, the folder and the enabled models are the user's, and the rest is the run's", () => {
	const users = ["ui", "mode", "hasUI", "cwd", "scopedModels"];
	expect([...users, "model", "signal", "sessionManager"].filter(isUsersPart)).toEqual(users);
});
