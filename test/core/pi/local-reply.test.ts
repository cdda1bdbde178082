import { expect, test } from "vitest";
import { freeMessage, isLocalReply, localReply } from "../../../src/core/pi/local-reply.ts";

const MODEL = { api: "chat", provider: "acme", id: "large" };
const { message, events } = localReply(MODEL, { text: "Done.", ids: ["1", "2"] }, 5);

test("a reply is the model's finished message, at no cost", () => {
	const nothing = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
	expect(message).toEqual({
		role: "assistant",
		content: [{ type: "text", text: "Done." }],
		api: "chat",
		provider: "acme",
		model: "large",
		usage: { ...nothing, totalTokens: 0, cost: { ...nothing, total: 0 } },
		stopReason: "stop",
		timestamp: 5,
		answerOfRuns: ["1", "2"],
	});
});

test("a reply streams as one piece of text", () => {
	expect(events).toEqual([
		{ type: "start", partial: { ...message, content: [] } },
		{ type: "text_start", contentIndex: 0, partial: message },
		{ type: "text_delta", contentIndex: 0, delta: "Done.", partial: message },
		{ type: "text_end", contentIndex: 0, content: "Done.", partial: message },
		{ type: "done", reason: "stop", message },
	]);
});

test("a reply is told from any other message", () => {
	expect(isLocalReply(message)).toBe(true);
	expect(isLocalReply(freeMessage(MODEL, [], 5))).toBe(false);
});
