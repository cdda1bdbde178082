import { statfsSync } from "node:fs";
import type { ToolResultMessage } from "@earendil-works/pi-ai";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { RUN_ENTRY } from "../../core/pi/entries.ts";
import { copyForState } from "../../core/pi/orchestrator-messages.ts";
import type { Backlog, BacklogEffect, BacklogEvent } from "../../core/runs/backlog.ts";
import { NO_BACKLOG, reduceBacklog } from "../../core/runs/backlog.ts";
import { DISK_FULL, hasRoomFor, toRecord } from "../../core/runs/records.ts";
import type { Run } from "../../core/runs/run.ts";
import { attempt } from "../attempt.ts";
import { appendUnseen } from "../pi/handoff/unseen-entries.ts";
import { notify, type Parent } from "../pi/parent.ts";
import { createStore } from "../store.ts";

/** Writes to the parent's session. Nothing here throws: what cannot be written yet waits, in order. */
export interface Journal {
	readonly run: (run: Run) => void;
	readonly usage: ExtensionAPI["appendUsage"];
	/** Copies a worker's tool result to where tools look for their state, and hides it from the model. */
	readonly toolResult: (message: ToolResultMessage) => void;
	/** Whether the session could not be written when it was last tried. */
	readonly isBehind: () => boolean;
}

interface Write {
	readonly content: unknown;
	readonly append: () => unknown;
}

export function createJournal({ pi, ctx, session }: Parent): Journal {
	const store = createStore<Backlog<Write>, BacklogEvent<Write>, BacklogEffect<Write>>(NO_BACKLOG, reduceBacklog);
	const write = (content: unknown, append: () => unknown): void =>
		store.dispatch({ type: "added", write: { content, append } });

	function perform(effect: BacklogEffect<Write>): unknown {
		if (effect.type === "warn") return notify(ctx, effect.text, "warning");
		if (effect.type === "wait") return setTimeout(store.dispatch, effect.ms, { type: "waited" }).unref();
		// A full disk would take half a line, which would spoil the next one too.
		const disk = session.sessionFile ? attempt(() => statfsSync(session.sessionManager.getSessionDir())) : undefined;
		if (disk && !hasRoomFor(effect.write.content, disk)) throw new Error(DISK_FULL);
		effect.write.append();
		return store.dispatch({ type: "written" });
	}

	store.connect({ perform, failed: ({ type }, error) => ({ type: "failed", effect: type, error }) });
	return {
		isBehind: () => store.state().writes.length > 0,
		run: (run) => write(run, () => pi.appendEntry(RUN_ENTRY, toRecord(run))),
		usage: (record) => write(record, () => pi.appendUsage(record)),
		toolResult(message) {
			const copy = copyForState(message);
			if (copy) write(copy, () => appendUnseen(session, copy));
		},
	};
}
