import type { Run } from "../../runs/run.ts";
import { runsAfter, runsLeftBehind } from "./choice.ts";
import type { UndoRequest } from "./undo-outcome.ts";
import { SUBJECTS } from "./undo-text.ts";

/** What was known just before /tree or /fork moved the conversation, which another extension may still cancel. */
export interface GoingBack {
	readonly onOldBranch: readonly Run[];
	/** When the last entry that the fork keeps was made. */
	readonly forkedAt: number;
}

export type GoingBackEvent =
	| { readonly type: "treeAsked"; readonly ended: readonly Run[] }
	| {
			readonly type: "forkAsked";
			readonly position: "at" | "before";
			readonly isLeaf: boolean;
			/** When the chosen entry and the one before it were made, or 0 where there is none. */
			readonly entryAt: number;
			readonly previousAt: number;
	  };

export const STAYING: GoingBack = { onOldBranch: [], forkedAt: Infinity };

export function reduceGoingBack(state: GoingBack, event: GoingBackEvent): GoingBack {
	if (event.type === "treeAsked") return { ...state, onOldBranch: event.ended };
	// A prompt begins just before its message is stored, so the entry before the message marks the point.
	if (event.position === "before") return { ...state, forkedAt: event.previousAt };
	// A clone keeps everything.
	return { ...state, forkedAt: event.isLeaf ? Infinity : event.entryAt };
}

const offerOf = (runs: readonly Run[], mark?: "forked"): UndoRequest | undefined =>
	runs.length > 0 ? { runs, subject: SUBJECTS.leftBehind(runs), mark } : undefined;

/** The undo to offer now that /tree has entered a branch with these runs, if any. */
export const offerAfterTree = ({ onOldBranch }: GoingBack, entered: readonly Run[]): UndoRequest | undefined =>
	offerOf(runsLeftBehind(onOldBranch, entered));

/** The undo to offer on the way into a fork, if any. */
export const offerBeforeFork = ({ forkedAt }: GoingBack, ended: readonly Run[]): UndoRequest | undefined =>
	offerOf(runsAfter(ended, forkedAt), "forked");
