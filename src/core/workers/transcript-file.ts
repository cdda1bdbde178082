import { type Step, unchanged } from "../step.ts";
import { transcriptNotSaved } from "./sentences.ts";

/** How much of a worker's session has been copied to disk. */
export interface TranscriptFile {
	/** Absent where the conversation itself is not saved. */
	readonly path?: string;
	readonly written: number;
	/** A note for the receipt. Nothing is written after a failure, which may have left half a line. */
	readonly failure?: string;
	readonly isClosed: boolean;
}

export type TranscriptEvent =
	| { readonly type: "grew" | "closed" }
	| { readonly type: "appended"; readonly entries: number }
	| { readonly type: "failed"; readonly error: string };

export type TranscriptEffect =
	/** Write the entries from this index on. */
	| { readonly type: "append"; readonly path: string; readonly from: number }
	/** The run is over. Its session has to stay in memory unless the file holds all of it. */
	| { readonly type: "release"; readonly isOnDisk: boolean };

export const newTranscriptFile = (path: string | undefined): TranscriptFile => ({ path, written: 0, isClosed: false });

export function reduceTranscriptFile(
	file: TranscriptFile,
	event: TranscriptEvent,
): Step<TranscriptFile, TranscriptEffect> {
	const path = file.failure ? undefined : file.path;
	switch (event.type) {
		case "grew":
			return { state: file, effects: path ? [{ type: "append", path, from: file.written }] : [] };
		case "appended":
			return unchanged({ ...file, written: file.written + event.entries });
		case "failed":
			return unchanged({ ...file, failure: transcriptNotSaved(event.error) });
		case "closed":
			return { state: { ...file, isClosed: true }, effects: [{ type: "release", isOnDisk: path !== undefined }] };
	}
}
