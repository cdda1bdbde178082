import { expect, test } from "vitest";
import { exposedResults, recoveredFrom, storedIn } from "../../../src/core/pi/entries.ts";
import { run } from "../support/builders.ts";

test("run records and the details of results are found among other entries", () => {
	const result = (toolName, details, role = "toolResult") => ({
		type: "message",
		message: { role, toolName, details },
	});
	const entries = [
		{ type: "custom", customType: "orchestrator-run", data: 1 },
		{ type: "custom", customType: "other", data: 0 },
		{ type: "custom_message", customType: "orchestrator-result", details: 2 },
		{ type: "custom_message", customType: "other", details: 0 },
		result("delegate", 3),
		result("read", 0),
		result("delegate", 0, "user"),
		{ type: "compaction" },
	];
	expect(storedIn(entries)).toEqual([1, 2, 3]);
});

test("a run that was cut off is recovered from its own part of the transcript", () => {
	const reply = (at, ...content) => ({
		type: "message",
		at,
		message: { role: "assistant", content, usage: { totalTokens: 10, cost: { total: 0.5 } } },
	});
	const [text, call] = [(words) => ({ type: "text", text: words }), { type: "toolCall" }];
	const transcript = [
		reply(999, text("Old"), call),
		reply(1000, text("First")),
		reply(1001, text("Last"), call),
		reply(1002, call),
		{ type: "message", at: 1003, message: { role: "user" } },
		{ type: "usage", at: 1004 },
	];
	expect(recoveredFrom(transcript, run(1))).toEqual({
		answer: "Last",
		toolCalls: 2,
		tokens: 30,
		cost: 1.5,
		endedAt: 1004,
	});
	expect(recoveredFrom([], run(1))).toEqual({ answer: "", toolCalls: 0, tokens: 0, cost: 0, endedAt: 1000 });
});

test("a worker's result is exposed unless an edit on the branch hides it", () => {
	const branch = [
		{ type: "message", id: "own", message: {} },
		{ type: "message", id: "hidden", message: { ofWorker: true } },
		{ type: "context_edit", id: "edit", targetId: "hidden" },
		{ type: "message", id: "exposed", message: { ofWorker: true } },
		{ type: "label", id: "label", targetId: "exposed" },
	];
	expect(exposedResults(branch)).toEqual(["exposed"]);
});
