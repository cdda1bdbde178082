import { oneLine } from "../../text.ts";
import type { Tone } from "../line.ts";
import { BLOCK_SIZE, type Block, editPreview, isSameCall, type ReplyPart, type TextBlock } from "./blocks.ts";
import { type ShownOutput, shownOutput, shownText, shownValue } from "./shown-text.ts";

// What a block's component is given. All of it is safe and cheap to draw.

export type TextLook =
	| { readonly type: "user"; readonly text: string }
	| { readonly type: "reply"; readonly message: { readonly content: readonly ReplyPart[] } }
	| { readonly type: "note"; readonly text: string; readonly tone: Tone };

export interface CallLook {
	readonly type: "call";
	readonly id: string;
	readonly name: string;
	readonly args: unknown;
	readonly output?: ShownOutput;
	readonly isPartial: boolean;
}

export type Look = TextLook | CallLook;

/** How much of a block is drawn. */
export interface Detail {
	readonly expanded: boolean;
	/** The most characters of a call's arguments, and of its output. */
	readonly callSize?: number;
}

export function textLook(block: TextBlock, expanded: boolean): TextLook {
	if (block.type === "folded" && !expanded) return { type: "note", text: block.label, tone: "dim" };
	const text = shownText(block.text, BLOCK_SIZE);
	switch (block.type) {
		case "user":
			return { type: "user", text };
		case "text":
			return { type: "reply", message: { content: [{ type: "text", text }] } };
		case "thinking":
			return { type: "reply", message: { content: [{ type: "thinking", thinking: text }] } };
		case "folded":
			return { type: "note", text: `${block.label}\n${text}`, tone: "dim" };
		case "note":
			return { type: "note", text: `\n${text}`, tone: block.tone };
	}
}

export function lookOf(block: Block, { expanded, callSize = BLOCK_SIZE }: Detail): Look {
	if (block.type !== "call") return textLook(block, expanded);
	const { id, name, isDone } = block;
	const args = shownValue(block.args, callSize);
	const output = block.output ?? editPreview(name, args);
	const shown = output && shownOutput(output, callSize);
	return { type: "call", id, name: oneLine(name), args, output: shown, isPartial: !isDone };
}

const isProse = ({ type }: Block): boolean => type === "text" || type === "thinking";

/** Whether the earlier block's component can draw the later one. It then parses only what is new in a streaming text. */
export const growsInto = (earlier: Block, later: Block): boolean =>
	later.type === "call" ? isSameCall(earlier, later) : isProse(earlier) && isProse(later);
