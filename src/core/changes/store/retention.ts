import { MB } from "../watch/coverage.ts";

const KEPT = { bytes: 1024 * MB, checkpoints: 2000 };

const CHECKPOINT_GONE = "the saved files are gone. Only the latest 2,000 checkpoints and 1 GB are kept.";

const HELD_WORK_GONE =
	"this work is no longer held: it was discarded or applied on another branch or in another conversation.";

/** Why there is no checkpoint of this name. Work that is held is never pruned. */
export const goneReason = (name: string): string => (name.startsWith("held-") ? HELD_WORK_GONE : CHECKPOINT_GONE);

export interface StoredSize {
	readonly bytes: number;
	readonly savedAt: number;
	readonly held: boolean;
}

/** The checkpoints that no longer fit. Held work and the newest checkpoint always stay. */
export function overBudget<Stored extends StoredSize>(stored: readonly Stored[]): Stored[] {
	let used = 0;
	return stored
		.filter(({ held }) => !held)
		.sort((a, b) => b.savedAt - a.savedAt)
		.filter(({ bytes }, index) => {
			used += bytes;
			return index > 0 && (used > KEPT.bytes || index >= KEPT.checkpoints);
		});
}

/** Pruning reads every checkpoint's size, so it waits until a sixteenth of the budget has been written. */
export const isPruningDue = (bytes: number, checkpoints: number): boolean =>
	bytes * 16 >= KEPT.bytes || checkpoints * 16 >= KEPT.checkpoints;

/** What has been saved since the last pruning. */
export interface Unpruned {
	readonly bytes: number;
	readonly checkpoints: number;
}

export const ALL_PRUNED: Unpruned = { bytes: 0, checkpoints: 0 };

export type PruningEvent = { readonly type: "saved"; readonly bytes: number } | { readonly type: "pruned" };

export const reduceUnpruned = ({ bytes, checkpoints }: Unpruned, event: PruningEvent): Unpruned =>
	event.type === "pruned" ? ALL_PRUNED : { bytes: bytes + event.bytes, checkpoints: checkpoints + 1 };

const BLOCK_BYTES = 4096;

/** The room that a checkpoint takes. Each copy takes a block at least. */
export const storedBytes = (manifest: string, copySizes: readonly number[]): number =>
	copySizes.reduce((sum, size) => sum + Math.max(BLOCK_BYTES, size), manifest.length);

/** The copies that a process takes for its snapshots are dropped, between runs, when they outgrow this. */
export const WORKING_BYTES = 512 * MB;
