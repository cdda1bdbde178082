import { expect, test } from "vitest";
import { receiptOf } from "../../../../src/core/delegate/receipt.ts";
import {
	BLOCK_SIZE,
	blockList,
	blocksInViewer,
	blocksOf,
	editPreview,
	isSameBlock,
	isSameCall,
	latestBlocks,
	pendingBlocks,
	receiptBlock,
	recordedBlocks,
	settledCount,
} from "../../../../src/core/ui/transcript/blocks.ts";
import { live, run } from "../../support/builders.ts";

const user = (text) => ({ role: "user", text });
const reply = (...content) => ({ role: "assistant", content });
const toolCall = (id) => ({ type: "toolCall", id, name: "bash", arguments: { command: "ls" } });
const result = (toolCallId, text) => ({
	role: "toolResult",
	toolCallId,
	isError: false,
	content: [{ type: "text", text }],
});
const callBlock = (id, output, isDone) => ({ type: "call", id, name: "bash", args: { command: "ls" }, output, isDone });
const asked = (text) => ({ type: "user", text });

test("the first message shows its task, and folds the background", () => {
	expect(blocksOf([user("<background>\nSo far <task>\n</background>\n\n<task>\nFix it\n</task>")])).toEqual([
		{ type: "folded", label: "▸ background, 13 characters", text: "So far <task>" },
		asked("Fix it"),
	]);
});

test.each([
	["<user_message>\nStop\n</user_message>", [asked("Stop")]],
	['<task from="x">\nA\nB\n</task>\n<user_message>\nC\n</user_message>', [asked("A\nB"), asked("C")]],
	[
		"<task>\nA\n</task>\nBe brief.",
		[asked("A"), { type: "folded", label: "▸ instructions, 9 characters", text: "Be brief." }],
	],
	[" No frame </background> ", [asked("No frame </background>")]],
	["<background> is a tag", [asked("<background> is a tag")]],
	["<tasks>A</tasks>", [asked("<tasks>A</tasks>")]],
])("the message %j is shown without its frames", (text, blocks) => {
	expect(blocksOf([user(text)])).toEqual(blocks);
});

test("a reply has a block for each part that holds something, and one for its error", () => {
	const parts = [
		{ type: "thinking", thinking: "Hm" },
		{ type: "text", text: " \n" },
		{ type: "text", text: "Hi" },
	];
	expect(blocksOf([{ ...reply(...parts), errorMessage: "429" }, { role: "compaction" }])).toEqual([
		{ type: "thinking", text: "Hm" },
		{ type: "text", text: "Hi" },
		{ type: "note", text: "429", tone: "error" },
		{ type: "note", text: "[context compacted]", tone: "dim" },
	]);
});

test("a call gets the result that follows its own reply, though ids repeat", () => {
	const messages = [reply(toolCall("a"), toolCall("b")), result("a", "1"), reply(toolCall("b")), result("b", "2")];
	expect(blocksOf(messages)).toEqual([
		callBlock("a", result("a", "1"), true),
		callBlock("b", undefined, false),
		callBlock("b", result("b", "2"), true),
	]);
});

test("a call that is running shows its output so far", () => {
	const partial = { content: [] };
	expect(blocksOf([reply(toolCall("a"))], new Map([["a", partial]]))).toEqual([callBlock("a", partial, false)]);
});

test("a call that has ended is done, though its result waits for the others of its reply", () => {
	const final = { content: [], isError: true };
	expect(blocksOf([reply(toolCall("a"))], new Map([["a", final]]))).toEqual([callBlock("a", final, true)]);
});

test("a huge answer becomes several blocks and loses nothing", () => {
	const text = "A line.\n".repeat(BLOCK_SIZE / 4);
	const texts = blocksOf([reply({ type: "text", text })]).map((block) => block.text);
	expect(texts.map(({ length }) => length)).toEqual([BLOCK_SIZE, BLOCK_SIZE]);
	expect(texts.join("")).toBe(text);
});

test("only the last reply and its results can still change", () => {
	const stories = [[], [user("a")], [user("a"), reply(), result("a", "")], [reply(), result("a", ""), user("b")]];
	expect(stories.map(settledCount)).toEqual([0, 1, 1, 3]);
});

test("a live run shows its running check and the messages that it has not heard", () => {
	const state = live(1, { verify: "ls" }, { steers: [{ from: "user", text: "Stop" }] });
	const output = { content: [] };
	const queued = { type: "note", text: "queued › Stop", tone: "warning" };
	expect(pendingBlocks(state, new Map([["verify", output]]))).toEqual([callBlock("verify", output, false), queued]);
	expect(pendingBlocks(state, undefined)).toEqual([queued]);
});

test("an edit that has not run is previewed from its arguments", () => {
	const edits = [
		{ oldText: "a\nb", newText: "c" },
		{ oldText: "d", newText: "" },
	];
	expect(editPreview("edit", { edits })).toEqual({ content: [], details: { diff: "- a\n- b\n+ c\n- d" } });
});

test("other tools and incomplete edits have no preview", () => {
	expect(editPreview("patch", { edits: [] })).toBeUndefined();
	expect(editPreview("edit", { edits: [{ oldText: "a" }] })).toBeUndefined();
});

test("a run without a transcript shows its task and answer", () => {
	expect(recordedBlocks(run(1))).toEqual([asked("Fix it"), { type: "text", text: "Done." }]);
});

test("a receipt is green only for a completed run", () => {
	expect(receiptBlock(run(1))).toEqual({ type: "note", text: receiptOf(run(1)), tone: "success" });
	expect(receiptBlock(run(1, { status: "failed" })).tone).toBe("warning");
});

const CALL = callBlock("a", undefined, false);

test.each([
	[asked("a"), asked("a"), true],
	[asked("a"), asked("b"), false],
	[asked("a"), { type: "text", text: "a" }, false],
	[asked("a"), CALL, false],
	[CALL, asked("a"), false],
	[CALL, { ...CALL }, true],
	[CALL, { ...CALL, id: "b" }, false],
	[CALL, { ...CALL, name: "read" }, false],
	[CALL, { ...CALL, args: {} }, false],
	[CALL, { ...CALL, output: { content: [] } }, false],
	[callBlock("verify"), callBlock("verify"), true],
])("a block is drawn again only if it has changed (%#)", (before, now, isSame) => {
	expect(isSameBlock(before, now)).toBe(isSame);
});

test("only a live run shows what is under way", () => {
	const unsettled = [{ role: "assistant", content: [{ type: "toolCall", id: "c", name: "bash", arguments: {} }] }];
	const output = {
		reply: { role: "assistant", content: [{ type: "text", text: "Hm" }] },
		calls: new Map([["c", { content: [] }]]),
	};
	const block = { type: "call", id: "c", name: "bash", args: {}, isDone: false };
	expect(latestBlocks(unsettled, undefined, output)).toEqual([block]);
	expect(latestBlocks(unsettled, live(1), undefined)).toEqual([block]);
	expect(latestBlocks(unsettled, live(1, {}, { steers: [{ text: "Go" }] }), output)).toEqual([
		{ ...block, output: { content: [] } },
		{ type: "text", text: "Hm" },
		{ type: "note", text: "queued › Go", tone: "warning" },
	]);
});

test("the viewer falls back on a run's record, and ends with its receipt", () => {
	const blocks = { settled: [{ type: "text", text: "a" }], latest: [{ type: "text", text: "b" }] };
	expect(blocksInViewer(live(1).run, blocks)).toEqual(blocks);
	expect(blocksInViewer(run(1), { settled: [], latest: [] })).toEqual({
		settled: recordedBlocks(run(1)),
		latest: [receiptBlock(run(1))],
	});
});

test("a block of text is never a call", () => {
	expect(isSameCall({ type: "text", id: "c", name: "n" }, { type: "call", id: "c", name: "n" })).toBe(false);
});

test("settled and latest blocks are one list, in which each takes a row at least", () => {
	const blocks = {
		settled: [{ type: "text", text: "a" }],
		latest: [
			{ type: "call", name: "b" },
			{ type: "text", text: "" },
		],
	};
	const list = blockList(blocks, ({ text, name }, index) => (text === "" ? [] : [`${index} ${text ?? name}`]));
	expect(list.length).toBe(3);
	expect([0, 1, 2, 3].map(list.rowsOf)).toEqual([["0 a"], ["1 b"], [""], [""]]);
	expect([0, 1, 2, 3].map(list.isCall)).toEqual([false, true, false, false]);
});

test("each of a reply's calls gets its own result", () => {
	const blocks = blocksOf([reply(toolCall("a"), toolCall("b")), result("a", "one"), result("b", "two")]);
	expect(blocks.map(({ output }) => output.content[0].text)).toEqual(["one", "two"]);
});

test("a task whose frame is never closed is shown to its end", () => {
	expect(blocksOf([user("<task>\nFix it")])).toEqual([{ type: "user", text: "Fix it" }]);
});

test("a background of one word is folded, also before a message without a frame", () => {
	expect(blocksOf([user("<background>word</background>Go")])).toEqual([
		{ type: "folded", label: "▸ background, 4 characters", text: "word" },
		{ type: "user", text: "Go" },
	]);
});

test("a call whose output has grown is not drawn alike", () => {
	const call = { type: "call", id: "a", name: "bash", args: {}, output: { content: [] } };
	expect(isSameBlock(call, { ...call })).toBe(true);
	expect(isSameBlock(call, { ...call, output: { content: [] } })).toBe(false);
});
