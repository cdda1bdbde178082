import type { Run } from "../../runs/run.ts";
import { type Outcome, onlySaying } from "../outcome.ts";
import type { Account } from "../watch/attribution.ts";
import { promptOf, runStillAtWork, undoablePrompts } from "./choice.ts";
import type { UndoOutcome, UndoRequest } from "./undo-outcome.ts";
import { SUBJECTS, UNDO_TEXT } from "./undo-text.ts";

/** What undo and redo have tried in vain, so that neither is stuck on it. */
export interface Tries {
	/** The prompts of which nothing could be reverted. The next undo goes past them. */
	readonly refusedPrompts: readonly number[];
	/** The undos that redo has tried, in order. One that is still in effect comes round again after the older ones. */
	readonly triedUndos: readonly string[];
}

export type TriesEvent =
	| { readonly type: "promptTried"; readonly runs: readonly Run[]; readonly status: UndoOutcome["status"] }
	| { readonly type: "noPromptLeft" }
	/** `undos` are those in effect, the latest first. */
	| { readonly type: "redoAsked"; readonly undos: readonly string[] };

export const NO_TRIES: Tries = { refusedPrompts: [], triedUndos: [] };

export function reduceTries(state: Tries, event: TriesEvent): Tries {
	switch (event.type) {
		case "promptTried":
			if (event.status !== "refused") return state;
			return { ...state, refusedPrompts: [...state.refusedPrompts, ...event.runs.map(promptOf)] };
		case "noPromptLeft":
			return { ...state, refusedPrompts: [] };
		case "redoAsked": {
			const untried = event.undos.find((key) => !state.triedUndos.includes(key));
			return { ...state, triedUndos: untried ? [...state.triedUndos, untried] : event.undos.slice(0, 1) };
		}
	}
}

/** The undo that the latest redo is to take back. */
export const undoToRedo = ({ triedUndos }: Tries): string | undefined => triedUndos.at(-1);

/** What an undo with no id tries, in order, or why it must wait. `accounts` are those of the live runs. */
export function promptRequests(
	{ refusedPrompts }: Tries,
	ended: readonly Run[],
	accounts: readonly Account[],
): UndoRequest[] | Outcome {
	const prompts = undoablePrompts(ended);
	const busy = runStillAtWork(prompts, accounts);
	if (busy) return onlySaying(UNDO_TEXT.stillAtWork(busy));
	const isUntried = (run: Run): boolean => !refusedPrompts.includes(promptOf(run));
	return prompts.filter((runs) => runs.every(isUntried)).map((runs) => ({ runs, subject: SUBJECTS.prompt(runs) }));
}

/** How an undo with no id ends after it has tried a prompt. Undefined if it goes on to the prompt before. */
export function forPrompt(outcome: UndoOutcome): Outcome | undefined {
	if (outcome.status === "needless") return undefined;
	return outcome.status === "refused" ? { ...outcome, text: `${outcome.text} ${UNDO_TEXT.goesFurther}` } : outcome;
}
