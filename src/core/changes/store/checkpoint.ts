import * as t from "io-ts/lib/index.js";
import { type FileStep, StoredStep } from "../file-step.ts";
import { isWithin, lastName, moved } from "../real-paths.ts";
import { type Changes, StoredChanges } from "../summary.ts";
import { hashOf, unsaved, type Version } from "../version.ts";
import type { RunHeader } from "../watch/attribution.ts";

/** Stored changes: those of a run, those that a run holds back, or those that an undo made. */
export interface Checkpoint {
	/** The top folder of the project that the conversation was in. */
	readonly project: string;
	/** When the changes began. A folder that is older was not made by them. */
	readonly since: number;
	readonly steps: readonly FileStep[];
	/** What moved in the repository, which undo leaves as it is. */
	readonly moved?: readonly string[];
	/** The run's summary, for a run whose record was cut off. */
	readonly changes?: Changes;
	readonly undid?: Undid;
}

/** What an undo was about. */
export interface Undid {
	readonly subject: string;
	/** The keys of the checkpoints that it reverted. */
	readonly keys: readonly string[];
	/** The files that it had to leave. */
	readonly left: readonly string[];
}

export const CHECKPOINT_VERSION = 2;

export const StoredCheckpoint = t.intersection([
	t.type({ version: t.literal(CHECKPOINT_VERSION), project: t.string, since: t.number, steps: t.array(StoredStep) }),
	t.partial({
		moved: t.array(t.string),
		changes: StoredChanges,
		undid: t.type({ subject: t.string, keys: t.array(t.string), left: t.array(t.string) }),
	}),
]);

/** A fork may use an id again, so the time is part of the name. */
export const checkpointName = (kind: "run" | "held" | "applied", run: Partial<RunHeader>): string =>
	`${kind}-${run.id}-${run.startedAt ?? 0}`;

export const keyIn = (conversation: string, name: string): string => `${conversation}/${name}`;

/** The run whose held work a key stands for. */
export function runOfHeldKey(key: string): { id: string; startedAt: number } {
	const [, id = "", startedAt] = lastName(key).split("-");
	return { id, startedAt: Number(startedAt) };
}

export const checkpointNameIn = (key: string): string => lastName(key);

export const undoName = (time: number): string => `undo-${time}`;

export function undosLatestFirst(keys: readonly string[]): string[] {
	const timeOf = (key: string): number => Number(/\/undo-(\d+)$/.exec(key)?.[1]);
	return keys.filter(timeOf).sort((a, b) => timeOf(b) - timeOf(a));
}

export const hashesOf = (steps: readonly FileStep[]): Set<string> =>
	new Set(steps.flatMap(({ before, after }) => [hashOf(before) ?? [], hashOf(after) ?? []].flat()));

/** The steps with each version whose copy is lost marked as unsaved. */
export function withoutCopies(steps: readonly FileStep[], lost: ReadonlySet<string | undefined>): FileStep[] {
	const checked = (version: Version): Version => (lost.has(hashOf(version)) ? unsaved(version.id) : version);
	return steps.map((step) => ({ ...step, before: checked(step.before), after: checked(step.after) }));
}

export const manifestOf = (checkpoint: Checkpoint): string =>
	JSON.stringify({ version: CHECKPOINT_VERSION, ...checkpoint });

export const movedSteps = (steps: readonly FileStep[], from: string, to: string): FileStep[] =>
	steps.map((step) => {
		const place = (version: Version): Version =>
			version.ignoredAs ? { ...version, ignoredAs: moved(version.ignoredAs, from, to) } : version;
		return { ...step, path: moved(step.path, from, to), before: place(step.before), after: place(step.after) };
	});

/**
 * A checkpoint's steps for the project that the conversation is in now. If that is a copy of the project where they
 * were made, they apply to the copy, and those outside it are `foreign`.
 */
export function stepsIn(project: string, checkpoint: Checkpoint): { steps: FileStep[]; foreign: FileStep[] } {
	const steps = [...checkpoint.steps];
	if (checkpoint.project === project) return { steps, foreign: [] };
	const inside = steps.filter(({ path }) => isWithin(checkpoint.project, path));
	return {
		steps: movedSteps(inside, checkpoint.project, project),
		foreign: steps.filter(({ path }) => !isWithin(checkpoint.project, path)),
	};
}
