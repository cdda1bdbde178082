import { expect, test } from "vitest";
import { agentHeaders, isWokenByResult } from "../../../src/core/pi/billing.ts";

test("only Copilot is told that a request is the agent's", () => {
	expect(agentHeaders("github-copilot")).toEqual({ "X-Initiator": "agent" });
	expect(agentHeaders("openai")).toEqual({});
});

const RESULT = { role: "custom", customType: "orchestrator-result" };

test.each([
	[[{ role: "user" }, RESULT, { role: "system" }], true],
	[[RESULT, { role: "user" }], false],
	[[{ role: "custom", customType: "plan" }], false],
	[[], false],
])("whether a result has woken the orchestrator after %j is %s", (messages, expected) => {
	expect(isWokenByResult(messages)).toBe(expected);
});
