import type { Run } from "../runs/run.ts";
import { heldBefore } from "./copies/held-work.ts";
import type { FileStep } from "./file-step.ts";
import { isWithin } from "./real-paths.ts";
import { changedNames, type NameOf } from "./summarize.ts";

/** What became of a run's changes when it answered. */
export interface Landing {
	/** The files that it has changed so far, as receipts name them. */
	readonly changed: readonly string[];
	/** The files that kept its copy from being merged. The copy then shows the conflicts, and the project is as it was. */
	readonly conflicts?: readonly string[];
}

export function landingOf(steps: readonly FileStep[], conflicts: readonly string[], nameOf: NameOf): Landing {
	const changed = changedNames(steps, nameOf);
	return conflicts.length > 0 ? { changed, conflicts: conflicts.map(nameOf) } : { changed };
}

/** When the context of a run began, which may have passed through several before it. */
function beginningOf(run: Run | undefined, find: (id: string | undefined) => Run | undefined): number | undefined {
	return run && (beginningOf(find(run.continues), find) ?? run.startedAt);
}

/** Where a run works, and the run whose reads it may rely on. One in a copy may get other files under the same names. */
export function placeOf(
	run: Run,
	find: (id: string | undefined) => Run | undefined,
): { readonly isIsolated: boolean; readonly continues?: string; readonly since?: number } {
	if (run.isolate || heldBefore(run, find)) return { isIsolated: true };
	return { isIsolated: false, continues: run.continues, since: beginningOf(find(run.continues), find) };
}

/** The folder whose top is looked for, to watch a run in `cwd`. A plain project's subfolders are watched with it. */
export const folderToWatch = (cwd: string, home: string, isInRepository: boolean): string =>
	!isInRepository && isWithin(home, cwd) ? home : cwd;

/** The calls that a workspace has been asked to watch. Once it is closed, it refuses more. */
export interface Calls {
	/** Their arguments, as the model wrote them. */
	readonly asked: readonly unknown[];
	readonly isClosed: boolean;
}

export type CallsEvent = { readonly type: "called"; readonly asked: unknown } | { readonly type: "closed" };

export const NO_CALLS: Calls = { asked: [], isClosed: false };

export const reduceCalls = (state: Calls, event: CallsEvent): Calls =>
	event.type === "closed" ? { ...state, isClosed: true } : { ...state, asked: [...state.asked, event.asked] };
