import { expect, test } from "vitest";
import { hasFailed, messageOf, textOf, toolCallCount, toolCallsIn } from "../../../src/core/pi/messages.ts";

const content = [
	{ type: "text", text: "a" },
	{ type: "image", data: "AA", mimeType: "image/png" },
	{ type: "toolCall" },
	{ type: "text", text: "b" },
];

test("a message is its texts and its images", () => {
	expect(messageOf(content)).toEqual({ text: "a\nb", images: [{ data: "AA", mimeType: "image/png" }] });
	expect(messageOf("a")).toEqual({ text: "a", images: [] });
	expect(textOf(undefined)).toBe("");
});

test("tool calls are counted", () => {
	expect(toolCallCount(content)).toBe(1);
	expect(toolCallCount(undefined)).toBe(0);
});

test("a reply has failed if it ended in an error or was aborted", () => {
	expect(["stop", "error", "aborted"].filter((stopReason) => hasFailed({ stopReason }))).toEqual(["error", "aborted"]);
});

test("the calls of all messages are found", () => {
	const [first, second] = [
		{ type: "toolCall", id: "1" },
		{ type: "toolCall", id: "2" },
	];
	const reply = (...content) => ({ role: "assistant", content });
	expect(toolCallsIn([reply(first, { type: "text" }), { role: "system" }, reply(second)])).toEqual([first, second]);
});
