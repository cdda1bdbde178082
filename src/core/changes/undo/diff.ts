import { isLive, type Run } from "../../runs/run.ts";
import { heldKeys, splitWork } from "../copies/held-work.ts";
import { type FileStep, ownSteps } from "../file-step.ts";
import { lastPromptToShow, undoKeys } from "./choice.ts";
import { noChangesReason, UNDO_TEXT } from "./undo-text.ts";

/** One patch of a diff. */
export interface DiffPart {
	readonly heading?: string;
	/** The checkpoints to show, and the steps of live runs to show with them. */
	readonly keys: readonly string[];
	readonly live: readonly FileStep[];
	readonly isHeld?: boolean;
}

/** What a run that is at work has changed so far, with the project's paths. */
export interface LiveChanges {
	readonly prompt: number;
	readonly steps: readonly FileStep[];
}

function storedPart(run: Run): DiffPart {
	const held = heldKeys(run);
	return held.length > 0 ? { keys: held, live: [], isHeld: true } : { keys: undoKeys([run]), live: [] };
}

/** One patch has what the last prompt did to the project. Held runs may be competing attempts, so each has its own. */
function partsOfLastPrompt(ended: readonly Run[], live: readonly LiveChanges[]): DiffPart[] {
	const changing = live.filter(({ steps }) => steps.length > 0);
	const { prompt, runs } = lastPromptToShow(
		ended,
		changing.map((run) => run.prompt),
	);
	const held = runs.filter(({ changes }) => changes?.held);
	return [
		{
			keys: undoKeys(runs.filter((run) => !held.includes(run))),
			live: changing.filter((run) => run.prompt === prompt).flatMap(({ steps }) => steps),
		},
		...held.map((run) => ({ ...storedPart(run), heading: UNDO_TEXT.heldHeading(run) })),
	];
}

/** The patches for a run, or else for the last prompt. `live` has what is at work of either. */
export function diffParts(run: Run | undefined, ended: readonly Run[], live: readonly LiveChanges[]): DiffPart[] {
	if (!run) return partsOfLastPrompt(ended, live);
	return live[0] ? [{ keys: [], live: live[0].steps }] : [storedPart(run)];
}

/** The steps that a part shows, given those of its checkpoints. */
export function stepsOfPart({ live, isHeld }: DiffPart, stored: readonly FileStep[]): FileStep[] {
	const all = [...live, ...(isHeld ? splitWork(stored).work : stored)];
	return ownSteps(all.sort((a, b) => a.at - b.at));
}

/** A diff from its headings and patches, or why there is none. `run` is the one that the user named, if any. */
export function diffText(pieces: readonly (string | undefined)[], run?: Run): string {
	const text = pieces.filter(Boolean).join("\n");
	if (text) return text;
	if (!run) return UNDO_TEXT.nothingToShow;
	return isLive(run) ? UNDO_TEXT.nothingYet(run) : (noChangesReason(run) ?? UNDO_TEXT.nothingToShow);
}
