import type { Run } from "../runs/run.ts";
import type { Mark } from "./store/names.ts";

export type ChangeEffect =
	| { readonly type: "revise"; readonly id: string; readonly revision: Pick<Run, "changes" | "undone"> }
	/** Tells the orchestrator what the user has done. */
	| { readonly type: "tell"; readonly about: "undo" | "redo" | "apply" | "discard"; readonly text: string }
	| { readonly type: "mark"; readonly key: string; readonly mark: Mark; readonly note?: string }
	| { readonly type: "unmark"; readonly key: string; readonly mark: Mark }
	| { readonly type: "remove"; readonly key: string };

/** How a command ends: what is left to carry out, in order, and then what the user is told. */
export interface Outcome {
	readonly text: string;
	readonly effects: readonly ChangeEffect[];
}

export const onlySaying = (text: string): Outcome => ({ text, effects: [] });
