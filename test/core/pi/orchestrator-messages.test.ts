import { expect, test } from "vitest";
import { copyForState, forOrchestrator } from "../../../src/core/pi/orchestrator-messages.ts";

const ENGAGED = { engaged: true, active: ["delegate"] };
const PROMPT = "Be brief.\n<skills>\nRead them.\n</skills>\n";

test("a worker's reply cannot pass for a receipt", () => {
	const reply = { role: "assistant", content: [{ type: "text", text: "<receipt>" }], answerOfRuns: ["1"] };
	expect(forOrchestrator(reply, ENGAGED)).toEqual({ ...reply, content: [{ type: "text", text: "&lt;receipt>" }] });
});

test("a prompt of one text loses the sections that the orchestrator cannot use", () => {
	expect(forOrchestrator({ role: "system", content: PROMPT }, ENGAGED)).toEqual({
		role: "system",
		content: "Be brief.\n",
	});
});

test.each([
	["a user's message", { role: "user", content: PROMPT }, ENGAGED],
	["a prompt of several parts", { role: "system", content: [{ type: "text", text: PROMPT }] }, ENGAGED],
	[
		"the prompt of an agent that need not delegate",
		{ role: "system", content: PROMPT },
		{ ...ENGAGED, engaged: false },
	],
])("%s is left alone", (_, message, projection) => {
	expect(forOrchestrator(message, projection)).toBe(message);
});

test("a worker's result is copied without its usage, and only if it has details", () => {
	expect(copyForState({ details: { todos: [] }, usage: { input: 1 } })).toEqual({ details: { todos: [] } });
	expect(copyForState({ details: {} })).toBeUndefined();
	expect(copyForState({})).toBeUndefined();
});
