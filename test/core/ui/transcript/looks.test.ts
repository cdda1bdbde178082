import { expect, test } from "vitest";
import { growsInto, lookOf } from "../../../../src/core/ui/transcript/looks.ts";

const TEXT = "a\x1b[2Jb";
const FOLDED = { type: "folded", label: "▸ background", text: TEXT };
const CALL = { type: "call", id: "1", name: "bash", args: { command: TEXT }, isDone: false };
const COLLAPSED = { expanded: false };

test.each([
	[
		{ type: "user", text: TEXT },
		{ type: "user", text: "ab" },
	],
	[
		{ type: "text", text: TEXT },
		{ type: "reply", message: { content: [{ type: "text", text: "ab" }] } },
	],
	[
		{ type: "thinking", text: TEXT },
		{ type: "reply", message: { content: [{ type: "thinking", thinking: "ab" }] } },
	],
	[
		{ type: "note", text: TEXT, tone: "error" },
		{ type: "note", text: "\nab", tone: "error" },
	],
	[FOLDED, { type: "note", text: "▸ background", tone: "dim" }],
	[
		{ ...CALL, name: TEXT },
		{ type: "call", id: "1", name: "ab", args: { command: "ab" }, isPartial: true },
	],
])("a $type block is drawn without its escape codes", (block, expected) => {
	expect(lookOf(block, COLLAPSED)).toEqual(expected);
});

test("a folded block shows its text when it is expanded", () => {
	expect(lookOf(FOLDED, { expanded: true })).toEqual({ type: "note", text: "▸ background\nab", tone: "dim" });
});

test("a call that has ended shows its result", () => {
	const look = lookOf({ ...CALL, isDone: true, output: { content: [{ type: "text", text: TEXT }] } }, COLLAPSED);
	expect(look.output).toEqual({ content: [{ type: "text", text: "ab" }], isError: false });
	expect(look.isPartial).toBe(false);
});

test("an edit that has no result yet shows what it will do", () => {
	const edit = { ...CALL, name: "edit", args: { edits: [{ oldText: "old", newText: "new" }] } };
	expect(lookOf(edit, COLLAPSED).output.details).toEqual({ diff: "- old\n+ new" });
});

test("a call's arguments and output are cut to the size that is asked for", () => {
	const long = "x".repeat(5000);
	const call = { ...CALL, args: long, output: { content: [], details: long } };
	expect(lookOf(call, COLLAPSED).args).toBe(long);
	expect(lookOf(call, { ...COLLAPSED, callSize: 1016 }).args).toContain("[4000 characters not shown]");
	expect(lookOf(call, { ...COLLAPSED, callSize: 1016 }).output.details).toContain("[4000 characters not shown]");
});

test.each([
	[{ type: "thinking" }, { type: "text" }, true],
	[{ type: "user" }, { type: "text" }, false],
	[{ type: "text" }, { type: "note" }, false],
	[CALL, { ...CALL, isDone: true }, true],
	[CALL, { ...CALL, id: "2" }, false],
])("the component of %j can draw %j: %s", (earlier, later, expected) => {
	expect(growsInto(earlier, later)).toBe(expected);
});
