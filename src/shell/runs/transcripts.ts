import { appendFileSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import {
	type FileEntry,
	parseSessionEntries,
	type SessionEntry,
	SessionManager,
} from "@earendil-works/pi-coding-agent";
import { recoveredFrom } from "../../core/pi/entries.ts";
import type { Run } from "../../core/runs/run.ts";
import { transcriptGone } from "../../core/workers/sentences.ts";
import { newTranscriptFile, reduceTranscriptFile, type TranscriptEffect } from "../../core/workers/transcript-file.ts";
import { attempt } from "../attempt.ts";
import type { Parent } from "../pi/parent.ts";
import { createStore } from "../store.ts";

/** Transcripts that have no file stay in memory, but only this many. */
const KEPT_IN_MEMORY = 100;

export interface Transcript {
	readonly manager: SessionManager;
	readonly file?: string;
	/** Writes the new entries. Never throws. */
	readonly flush: () => void;
	/** Returns a note for the receipt if the file is incomplete. */
	readonly close: () => string | undefined;
	readonly isClosed: () => boolean;
}

export interface Transcripts {
	/** Throws if the context of the run to continue is gone. */
	readonly open: (run: Run, continued: Run | undefined) => Transcript;
	readonly entriesOf: (run: Run) => SessionEntry[] | undefined;
}

const isEntry = (entry: FileEntry): entry is SessionEntry => entry.type !== "session";

const readFile = ({ transcript }: Run): FileEntry[] | undefined =>
	transcript ? attempt(() => parseSessionEntries(readFileSync(transcript, "utf8"))) : undefined;

const readEntries = (run: Run): SessionEntry[] | undefined => readFile(run)?.filter(isEntry);

const fileEntriesOf = (manager: SessionManager): FileEntry[] =>
	[manager.getHeader() ?? [], manager.getEntries()].flat();

/** Workers keep their sessions in memory and this copies them out, so that a full disk cannot fail a run. */
export function createTranscripts({ ctx }: Parent): Transcripts {
	const inMemory = new Map<string, SessionManager>();
	const withoutFile: string[] = [];

	/** A continued run keeps its session id, which providers and extensions use as the key of their caches. */
	function sessionFor(continued: Run | undefined, parentSession: string | undefined): SessionManager {
		if (!continued) return SessionManager.inMemory(ctx.cwd, { parentSession });
		const kept = inMemory.get(continued.id);
		const earlier = kept ? fileEntriesOf(kept) : readFile(continued);
		if (!earlier) throw new Error(transcriptGone(continued.id));
		const id = earlier.find((entry) => !isEntry(entry))?.id;
		return SessionManager.inMemory(ctx.cwd, { id, parentSession }, earlier.filter(isEntry));
	}

	function keepInMemory(id: string): void {
		withoutFile.push(id);
		for (const oldest of withoutFile.splice(0, withoutFile.length - KEPT_IN_MEMORY)) inMemory.delete(oldest);
	}

	function open(run: Run, continued: Run | undefined): Transcript {
		const parent = ctx.sessionManager;
		const parentSession = parent.getSessionFile();
		const manager = sessionFor(continued, parentSession);
		// /resume does not look in subfolders.
		const file =
			parentSession &&
			join(parent.getSessionDir(), "orchestrator", parent.getSessionId(), `${run.id}_${manager.getSessionId()}.jsonl`);
		const store = createStore(newTranscriptFile(file), reduceTranscriptFile);
		function perform(effect: TranscriptEffect): unknown {
			if (effect.type === "release") return effect.isOnDisk ? inMemory.delete(run.id) : keepInMemory(run.id);
			const lines = fileEntriesOf(manager)
				.slice(effect.from)
				.map((entry) => `${JSON.stringify(entry)}\n`);
			if (effect.from === 0) mkdirSync(dirname(effect.path), { recursive: true, mode: 0o700 });
			if (lines.length > 0) appendFileSync(effect.path, lines.join(""), { mode: 0o600 });
			return store.dispatch({ type: "appended", entries: lines.length });
		}
		const flush = (): void => store.dispatch({ type: "grew" });
		function close(): string | undefined {
			flush();
			store.dispatch({ type: "closed" });
			return store.state().failure;
		}
		store.connect({ perform, failed: (_effect, error) => ({ type: "failed", error }) });
		inMemory.set(run.id, manager);
		return { manager, file, flush, close, isClosed: () => store.state().isClosed };
	}
	return { open, entriesOf: (run) => inMemory.get(run.id)?.getEntries() ?? readEntries(run) };
}

/** The core cannot read a date. */
export const timed = (entry: SessionEntry): SessionEntry & { at: number } => ({
	...entry,
	at: Date.parse(entry.timestamp),
});

/** What the transcript of a run that was cut off still shows. */
export const recoverRun = (run: Run): Partial<Run> => recoveredFrom((readEntries(run) ?? []).map(timed), run);
