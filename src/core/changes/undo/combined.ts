import type { Run } from "../../runs/run.ts";
import type { FileStep } from "../file-step.ts";
import { pathsOf } from "../file-step.ts";
import type { Checkpoint } from "../store/checkpoint.ts";
import { stepsIn } from "../store/checkpoint.ts";
import type { Obstacle } from "./restore-plan.ts";
import { CAUSES, stepsBack } from "./restore-plan.ts";

/** The steps of some checkpoints, for the project that the conversation is in. */
export interface Loaded {
	readonly steps: readonly FileStep[];
	readonly foreign: readonly Obstacle[];
	readonly moved: readonly string[];
	readonly since: number;
}

export function combined(project: string, checkpoints: readonly Checkpoint[]): Loaded {
	const placed = checkpoints.map((checkpoint) => stepsIn(project, checkpoint));
	return {
		steps: placed.flatMap(({ steps }) => steps).sort((a, b) => a.at - b.at),
		foreign: pathsOf(placed.flatMap(({ foreign }) => foreign)).map((path) => ({ path, cause: CAUSES.foreign })),
		moved: checkpoints.flatMap(({ moved = [] }) => moved),
		since: Math.min(...checkpoints.map(({ since }) => since)),
	};
}

/** The steps that undo what these runs did, in all of their files or `only` in some. */
export function undoing(done: Loaded, runs: readonly Run[], only: ReadonlySet<string> | undefined): Loaded {
	const steps = stepsBack(done.steps.filter(({ path }) => only?.has(path) ?? true));
	return { ...done, steps, since: Math.min(done.since, ...runs.map(({ startedAt = Infinity }) => startedAt)) };
}

/** The steps that take an undo back. */
export const redoing = (undone: Loaded): Loaded => ({ ...undone, steps: stepsBack(undone.steps) });
