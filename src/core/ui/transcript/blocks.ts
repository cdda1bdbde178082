import * as t from "io-ts/lib/index.js";
import { receiptOf } from "../../delegate/receipt.ts";
import type { LiveRun } from "../../runs/live/live-run.ts";
import { VERIFY_CALL } from "../../runs/live/progress.ts";
import type { Run } from "../../runs/run.ts";
import { isLive } from "../../runs/run.ts";
import { count } from "../../text.ts";
import type { Tone } from "../line.ts";
import type { Scrollable } from "../viewer/scrolling.ts";
import { pieces } from "./shown-text.ts";

/** What a tool has returned, or has printed so far. */
export interface Output {
	readonly content: readonly { readonly type: string; readonly text?: string }[];
	readonly details?: unknown;
	/** Absent until the call has ended. */
	readonly isError?: boolean;
	readonly durationMs?: number;
}

export type ReplyPart =
	| { readonly type: "text"; readonly text: string }
	| { readonly type: "thinking"; readonly thinking: string }
	| { readonly type: "toolCall"; readonly id: string; readonly name: string; readonly arguments: unknown };

/** A message in a worker's transcript. */
export type TranscriptMessage =
	| { readonly role: "user"; readonly text: string }
	| { readonly role: "assistant"; readonly content: readonly ReplyPart[]; readonly errorMessage?: string }
	| ({ readonly role: "toolResult"; readonly toolCallId: string } & Output)
	| { readonly role: "compaction" };

export interface CallBlock {
	readonly type: "call";
	readonly id: string;
	readonly name: string;
	readonly args: unknown;
	readonly output?: Output;
	readonly isDone: boolean;
}

export type TextBlock =
	| { readonly type: "user" | "text" | "thinking"; readonly text: string }
	/** Only the label shows until the user expands it. */
	| { readonly type: "folded"; readonly label: string; readonly text: string }
	| { readonly type: "note"; readonly text: string; readonly tone: Tone };

/** One thing to draw. Its text is as the model or tool gave it, so it must pass `lookOf`. */
export type Block = CallBlock | TextBlock;

/** The most characters that one block draws. pi's own tools return less, so their results are shown whole. */
export const BLOCK_SIZE = 64_000;

const BACKGROUND_END = "</background>";
const FRAMED = /<(task|user_message)\b[^>\n]*>(.*?)(?:<\/\1>|$)/gs;

const note = (text: string, tone: Tone): TextBlock => ({ type: "note", text, tone });

/** Long prose becomes several blocks, so that none of it is left out. */
const prose = (type: "user" | "text" | "thinking", text: string): TextBlock[] =>
	pieces(text, BLOCK_SIZE)
		.filter((piece) => /\S/.test(piece))
		.map((piece) => ({ type, text: piece }));

function folded(name: string, text: string): Block[] {
	if (!/\S/.test(text)) return [];
	return [{ type: "folded", label: `▸ ${name}, ${count(text.length, "character")}`, text }];
}

/** What a worker was asked, without the frames. The background and whatever else it was told are folded. */
function userBlocks(message: string): Block[] {
	const end = message.startsWith("<background") ? message.indexOf(BACKGROUND_END) : -1;
	const background = end < 0 ? "" : message.slice(message.indexOf(">") + 1, end).trim();
	const rest = end < 0 ? message : message.slice(end + BACKGROUND_END.length);
	const asked = [...rest.matchAll(FRAMED)].map(([, , text = ""]) => text.trim());
	if (asked.length === 0) return [...folded("background", background), ...prose("user", rest.trim())];
	return [
		...folded("background", background),
		...asked.flatMap((text) => prose("user", text)),
		...folded("instructions", rest.replace(FRAMED, "").trim()),
	];
}

function replyBlocks(part: ReplyPart, outputOf: (id: string) => Output | undefined): Block[] {
	switch (part.type) {
		case "text":
			return prose("text", part.text);
		case "thinking":
			return prose("thinking", part.thinking);
		case "toolCall": {
			const output = outputOf(part.id);
			const isDone = output?.isError !== undefined;
			return [{ type: "call", id: part.id, name: part.name, args: part.arguments, output, isDone }];
		}
	}
}

/** The results of the reply at `index`. Models use the same call ids again in later replies. */
function resultsAfter(messages: readonly TranscriptMessage[], index: number): Map<string, Output> {
	const results = new Map<string, Output>();
	for (let next = index + 1; ; next++) {
		const message = messages[next];
		if (message?.role !== "toolResult") return results;
		results.set(message.toolCallId, message);
	}
}

/** The blocks of some messages. A call with no result among them shows what `running` has for it. */
export function blocksOf(messages: readonly TranscriptMessage[], running?: ReadonlyMap<string, Output>): Block[] {
	return messages.flatMap((message, index) => {
		switch (message.role) {
			case "user":
				return userBlocks(message.text);
			case "compaction":
				return [note("[context compacted]", "dim")];
			case "toolResult":
				return [];
			default: {
				const results = resultsAfter(messages, index);
				const outputOf = (id: string): Output | undefined => results.get(id) ?? running?.get(id);
				const blocks = message.content.flatMap((part) => replyBlocks(part, outputOf));
				return message.errorMessage ? [...blocks, note(message.errorMessage, "error")] : blocks;
			}
		}
	});
}

/** How many of the messages will always look the same. The calls of the last reply may still get their results. */
export function settledCount(messages: readonly TranscriptMessage[]): number {
	const last = messages.findLastIndex(({ role }) => role !== "toolResult");
	return messages[last]?.role === "assistant" ? last : messages.length;
}

/** What follows the transcript of a live run: its check while that runs, and the messages that it has not heard. */
export function pendingBlocks({ run, steers }: LiveRun, running: ReadonlyMap<string, Output> | undefined): Block[] {
	const output = running?.get(VERIFY_CALL);
	const queued = steers.map(({ text }) => note(`queued › ${text}`, "warning"));
	if (!output) return queued;
	const args = { command: run.verify };
	return [{ type: "call", id: VERIFY_CALL, name: "bash", args, output, isDone: false }, ...queued];
}

const Edits = t.type({ edits: t.array(t.type({ oldText: t.string, newText: t.string })) });

/** What an `edit` call will do, in the form of its result, so that the user sees the diff before approving it. */
export function editPreview(name: string, args: unknown): Output | undefined {
	if (name !== "edit" || !Edits.is(args)) return undefined;
	const marked = (mark: string, text: string): string[] =>
		text === "" ? [] : text.split("\n").map((line) => `${mark} ${line}`);
	const lines = args.edits.flatMap(({ oldText, newText }) => [...marked("-", oldText), ...marked("+", newText)]);
	return { content: [], details: { diff: lines.join("\n") } };
}

/** What stands in for a transcript that is gone, or that has not begun. */
export const recordedBlocks = ({ task, answer }: Run): TextBlock[] => [
	...prose("user", task),
	...prose("text", answer),
];

export const receiptBlock = (run: Run): Block =>
	note(receiptOf(run), run.status === "completed" ? "success" : "warning");

export const isSameCall = (block: Block, call: CallBlock): boolean =>
	block.type === "call" && block.id === call.id && block.name === call.name;

/** Whether two blocks at one place in a transcript are drawn alike. */
export function isSameBlock(a: Block, b: Block): boolean {
	if (a.type !== "call" && b.type !== "call") return a.type === b.type && a.text === b.text;
	if (a.type !== "call" || b.type !== "call") return false;
	const hasSameArguments = a.args === b.args || a.id === VERIFY_CALL;
	return isSameCall(a, b) && hasSameArguments && a.output === b.output;
}

/** A run's blocks in two parts, so that the long one is never copied. */
export interface Blocks {
	readonly settled: readonly Block[];
	readonly latest: readonly Block[];
}

export interface BlockList extends Scrollable {
	readonly isCall: (index: number) => boolean;
}

/** The blocks as one list. A block that draws nothing still takes a row, so that scrolling can stop at it. */
export function blockList(
	{ settled, latest }: Blocks,
	rowsOf: (block: Block, index: number) => readonly string[],
): BlockList {
	const blockAt = (index: number): Block | undefined => settled[index] ?? latest[index - settled.length];
	return {
		length: settled.length + latest.length,
		isCall: (index) => blockAt(index)?.type === "call",
		rowsOf(index) {
			const block = blockAt(index);
			const rows = block ? rowsOf(block, index) : [];
			return rows.length > 0 ? rows : [""];
		},
	};
}

/** What a worker is doing that its transcript does not hold yet. */
export interface LiveOutput {
	/** The reply that is being streamed. */
	readonly reply?: TranscriptMessage & { readonly role: "assistant" };
	/** The output so far of the calls that are running, by call id. */
	readonly calls: ReadonlyMap<string, Output>;
}

/** The blocks that may still change: the unsettled messages and, of a live run, all that is under way. */
export function latestBlocks(
	unsettled: readonly TranscriptMessage[],
	live: LiveRun | undefined,
	output: LiveOutput | undefined,
): Block[] {
	if (!live) return blocksOf(unsettled);
	const streaming = output?.reply ? blocksOf([output.reply]) : [];
	return [...blocksOf(unsettled, output?.calls), ...streaming, ...pendingBlocks(live, output?.calls)];
}

/** The viewer shows a run's record where it has no transcript, and its receipt once it has ended. */
export const blocksInViewer = (run: Run, { settled, latest }: Blocks): Blocks => ({
	settled: settled.length > 0 ? settled : recordedBlocks(run),
	latest: isLive(run) ? latest : [...latest, receiptBlock(run)],
});
