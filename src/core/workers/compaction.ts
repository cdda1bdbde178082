import type { Answer } from "../runs/events.ts";

/** The compactions that extensions ask for during one run. */
export interface Compaction {
	/** One has been started, and the worker has not gone on since. */
	readonly isPending: boolean;
	/** The worker has had no reply since the last one. */
	readonly isFresh: boolean;
}

export type CompactionEvent = "started" | "awaited" | "replied";

export const NO_COMPACTION: Compaction = { isPending: false, isFresh: false };

export function reduceCompaction(state: Compaction, event: CompactionEvent): Compaction {
	switch (event) {
		case "started":
			return { isPending: true, isFresh: true };
		case "awaited":
			return { ...state, isPending: false };
		case "replied":
			// The reply that a compaction breaks off does not count.
			return state.isPending ? state : NO_COMPACTION;
	}
}

/** A hook that asks before every request must not keep the worker from ever making one. */
export const mayCompact = ({ isFresh }: Compaction): boolean => !isFresh;

/** Whether an answer was cut off by a compaction, so that the worker is to go on. */
export const wasCutOff = ({ isPending }: Compaction, { cause }: Answer): boolean => isPending && cause !== undefined;
