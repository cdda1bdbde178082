import type { Run } from "../../runs/run.ts";
import type { Account } from "../watch/attribution.ts";

/** When the prompt began that a run's changes belong to. Older records have none, so each such run stands alone. */
export const promptOf = (run: Run): number => run.changes?.prompt ?? run.startedAt ?? 0;

export const canBeUndone = (run: Run): boolean => run.changes?.undo !== undefined && !run.undone;

/** The runs whose changes are still in place, prompt by prompt, the latest first. */
export function undoablePrompts(runs: readonly Run[]): Run[][] {
	const undoable = runs.filter(canBeUndone);
	const prompts = [...new Set(undoable.map(promptOf))].sort((a, b) => b - a);
	return prompts.map((prompt) => undoable.filter((run) => promptOf(run) === prompt));
}

/** The runs whose changes the conversation loses by going back to an entry made at `time`. */
export const runsAfter = (runs: readonly Run[], time: number): Run[] =>
	runs.filter((run) => canBeUndone(run) && Math.max(run.startedAt ?? 0, promptOf(run)) > time);

/** The runs whose changes belong to the branch that was left, and not to the one that was entered. */
export function runsLeftBehind(left: readonly Run[], entered: readonly Run[]): Run[] {
	const kept = new Set(entered.map(({ changes }) => changes?.undo));
	return left.filter((run) => canBeUndone(run) && !kept.has(run.changes?.undo));
}

/** Whether a run's record may have been written before its changes were stored. */
export const lacksItsChanges = ({ status, startedAt, changes }: Run): boolean =>
	status !== "completed" && startedAt !== undefined && !changes?.undo && !changes?.copy && !changes?.watched;

/** The latest prompt that has changes to show, and its ended runs. `livePrompts` are those of live runs with changes. */
export function lastPromptToShow(
	ended: readonly Run[],
	livePrompts: readonly number[],
): { prompt: number; runs: Run[] } {
	const showable = ended.filter((run) => canBeUndone(run) || run.changes?.held);
	const prompt = Math.max(...showable.map(promptOf), ...livePrompts);
	return { prompt, runs: showable.filter((run) => promptOf(run) === prompt) };
}

/** The run that keeps the last prompt from being undone: one that has changes, of that prompt or a later one. */
export function runStillAtWork(prompts: readonly (readonly Run[])[], accounts: readonly Account[]): string | undefined {
	const latest = Math.max(...prompts.flat().map(promptOf));
	const hasChanges = ({ steps }: Account): boolean => steps.some(({ author }) => author !== "meanwhile");
	return accounts.find((account) => account.header.prompt >= latest && hasChanges(account))?.header.id;
}

/** The keys of the checkpoints that an undo of these runs would revert. */
export const undoKeys = (runs: readonly Run[]): string[] => runs.flatMap(({ changes }) => changes?.undo ?? []);

export const undoKeysOf = (runs: readonly Run[], prompt: number): string[] =>
	undoKeys(runs.filter((run) => canBeUndone(run) && promptOf(run) === prompt));
