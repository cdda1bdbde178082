import { expect, test } from "vitest";
import { NO_EXCHANGE, reduceExchange } from "../../../src/core/workers/exchange.ts";

const after = (...events) => events.reduce(({ state }, event) => reduceExchange(state, event), { state: NO_EXCHANGE });
const [PROMPTED, TOLD] = [{ type: "prompted" }, { type: "told" }];
const replied = (stopReason, ...calls) => ({
	type: "replied",
	message: { content: [{ type: "text", text: "A" }, ...calls], stopReason, errorMessage: "E" },
});
const returned = (text) => ({ type: "toolReturned", result: { text, isError: false } });

test("every message but a prompt's own is a steer that was heard", () => {
	expect(after(PROMPTED, TOLD).effects).toEqual([]);
	expect(after(PROMPTED, TOLD, TOLD).effects).toEqual([{ type: "heard" }]);
	expect(after(TOLD).effects).toEqual([{ type: "heard" }]);
});

test.each([
	[replied("stop"), { wantsTools: false, failed: false }],
	[replied("toolUse", { type: "toolCall" }), { wantsTools: true, failed: false }],
	[replied("error", { type: "toolCall" }), { wantsTools: false, failed: true }],
])("a reply is reported with whether the worker goes on (%#)", (event, expected) => {
	expect(after(event).effects).toEqual([{ type: "responded", text: "A", ...expected }]);
});

test("only the results of the latest reply are kept", () => {
	expect(after(returned("a"), replied("stop"), returned("b"), returned("c"), { type: "reportLost" }).state).toEqual({
		reply: { text: "A", stopReason: "stop", errorMessage: "E" },
		results: [returned("b").result, returned("c").result],
		awaitsPrompt: false,
		outputs: new Map(),
	});
	expect(NO_EXCHANGE.results).toEqual([]);
});

const printed = (call, output) => ({ type: "printed", call, output });

test("each call's latest output is kept", () => {
	const { outputs } = after(printed("1", "a"), printed("2", "b"), printed("1", "ab")).state;
	expect([...outputs]).toEqual([
		["1", "ab"],
		["2", "b"],
	]);
});

test("the output of a tool's own call goes when it ends", () => {
	expect([...after(printed("1", "a"), printed("2", "b"), printed("1")).state.outputs.keys()]).toEqual(["2"]);
});

test("outputs go at the end of a turn", () => {
	expect(after(printed("1", "a"), { type: "turnEnded", hadCalls: true }).state).toEqual(NO_EXCHANGE);
});

test("only a turn with calls counts as one", () => {
	expect(after({ type: "turnEnded", hadCalls: true }).effects).toEqual([{ type: "turned" }]);
	expect(after({ type: "turnEnded", hadCalls: false }).effects).toEqual([]);
});

test("a steer leaves the latest results as they were", () => {
	expect(after(returned("a"), TOLD).state).toEqual({ ...NO_EXCHANGE, results: [returned("a").result] });
});
