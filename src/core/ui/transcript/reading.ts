import { type Content, textOf } from "../../pi/messages.ts";
import type { LiveRun } from "../../runs/live/live-run.ts";
import { isLive, type Run } from "../../runs/run.ts";
import type { Block, Blocks, LiveOutput, TranscriptMessage } from "./blocks.ts";
import { blocksInViewer, blocksOf, latestBlocks, settledCount } from "./blocks.ts";

/** An entry of a worker's transcript, as far as it matters here. */
export interface TranscriptEntry {
	readonly type: string;
	readonly at: number;
	readonly message?:
		| Extract<TranscriptMessage, { role: "assistant" | "toolResult" }>
		| { readonly role: "user"; readonly content: Content }
		| { readonly role: "custom" | "system" | "bashExecution" | "branchSummary" | "compactionSummary" };
}

/** `steps` leaves out the task, the receipt and the context that a continued run started with. */
export type Extent = "whole" | "steps";

/** How far one run's transcript has been read. Each entry is turned into blocks once. */
export interface Reading {
	readonly extent: Extent;
	readonly settled: readonly Block[];
	readonly unsettled: readonly TranscriptMessage[];
	readonly entriesRead: number;
	readonly hasStarted: boolean;
	readonly hasReadAll: boolean;
}

/** The entries after those that have been read. */
export interface NewEntries {
	readonly run: Run;
	readonly entries: readonly TranscriptEntry[];
}

export const newReading = (extent: Extent): Reading => ({
	extent,
	settled: [],
	unsettled: [],
	entriesRead: 0,
	hasStarted: extent === "whole",
	hasReadAll: false,
});

/** The transcript of a run that is closing may be on disk already, and would be parsed for each frame. */
export const isWorthReading = ({ hasReadAll, entriesRead }: Reading, live: LiveRun | undefined): boolean =>
	!hasReadAll && !(live?.ending && entriesRead > 0);

function messagesOf({ type, message }: TranscriptEntry): TranscriptMessage[] {
	if (type === "compaction") return [{ role: "compaction" }];
	if (message?.role === "user") return [{ role: "user", text: textOf(message.content) }];
	return message?.role === "assistant" || message?.role === "toolResult" ? [message] : [];
}

export function reduceReading(reading: Reading, { run, entries }: NewEntries): Reading {
	const isOwnReply = ({ message, at }: TranscriptEntry): boolean =>
		message?.role === "assistant" && at >= (run.startedAt ?? 0);
	const start = reading.hasStarted ? 0 : entries.findIndex(isOwnReply);
	const hasStarted = start >= 0;
	const messages = hasStarted ? [...reading.unsettled, ...entries.slice(start).flatMap(messagesOf)] : [];
	const count = settledCount(messages);
	return {
		extent: reading.extent,
		// Most frames bring nothing new, and must not copy a long transcript.
		settled: count === 0 ? reading.settled : reading.settled.concat(blocksOf(messages.slice(0, count))),
		unsettled: messages.slice(count),
		entriesRead: reading.entriesRead + entries.length,
		hasStarted,
		hasReadAll: !isLive(run),
	};
}

/** The blocks that have been read, and those that are under way. */
export function blocksRead(
	{ extent, settled, unsettled }: Reading,
	run: Run,
	live: LiveRun | undefined,
	output: LiveOutput | undefined,
): Blocks {
	const blocks = { settled, latest: latestBlocks(unsettled, live, output) };
	return extent === "whole" ? blocksInViewer(run, blocks) : blocks;
}
