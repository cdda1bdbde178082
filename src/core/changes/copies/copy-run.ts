import { type FileStep, pathsOf } from "../file-step.ts";
import { moved } from "../real-paths.ts";
import type { CopyLeft } from "../run-changes.ts";
import type { CallKind } from "../watch/call-kind.ts";
import type { Pair } from "./filling.ts";
import { mayLeaveProcess } from "./held-work.ts";

/** What came of filling a copy. All paths are the project's. */
export interface Filled {
	/** The carried steps whose files now show conflict markers. */
	readonly conflicting: readonly FileStep[];
	/** The project's dependency folders, and the other large places, which the copy lacks. */
	readonly linked: readonly string[];
	readonly missing: readonly string[];
}

/** One run in its private copy. */
export interface CopyRun extends Filled {
	/** The files that kept its latest merge from landing. */
	readonly conflicts: readonly string[];
	readonly firstCommandAt?: number;
	readonly mayHaveProcess: boolean;
	/** A merge has been tried, so the copy is filled again before the run goes on. */
	readonly isBehind: boolean;
	readonly isClosed: boolean;
}

export type CopyRunEvent =
	| { readonly type: "filled"; readonly filled: Filled }
	| { readonly type: "commandStarted"; readonly text: string; readonly at: number }
	| { readonly type: "mergeStarted"; readonly work: readonly FileStep[] }
	| { readonly type: "mergeEnded"; readonly left: readonly { readonly path: string }[] }
	| { readonly type: "closed" };

export const startedIn = (filled: Filled): CopyRun => ({
	...filled,
	conflicts: [],
	mayHaveProcess: false,
	isBehind: false,
	isClosed: false,
});

export function reduceCopyRun(state: CopyRun, event: CopyRunEvent): CopyRun {
	switch (event.type) {
		case "filled":
			return { ...state, ...event.filled, isBehind: false };
		case "commandStarted": {
			const mayHaveProcess = state.mayHaveProcess || mayLeaveProcess(event.text);
			return { ...state, firstCommandAt: state.firstCommandAt ?? event.at, mayHaveProcess };
		}
		case "mergeStarted":
			// If the merge throws, none of these has landed.
			return { ...state, conflicts: pathsOf(event.work) };
		case "mergeEnded":
			return { ...state, conflicts: pathsOf(event.left), isBehind: true };
		case "closed":
			return { ...state, isClosed: true };
	}
}

export const ranCommands = ({ firstCommandAt }: CopyRun): boolean => firstCommandAt !== undefined;

/** The steps in files that were given conflict markers. */
export const inMarkedFiles = ({ conflicting }: CopyRun, work: readonly FileStep[]): FileStep[] =>
	work.filter((step) => conflicting.some(({ path }) => path === step.path));

/** In the files whose conflict is still `open`, the work is what the run had before the markers were written. */
export function withoutMarkers(
	{ conflicting }: CopyRun,
	work: readonly FileStep[],
	open: readonly string[],
): FileStep[] {
	const earlier = conflicting.filter(({ path }) => open.includes(path));
	return work.map((step) => earlier.find(({ path }) => path === step.path) ?? step);
}

/** The events of pi whose hooks run after a call. */
export const AFTER_CALL_EVENTS = ["tool_result", "tool_execution_end"];

/**
 * The file that such a hook may write in the real project, since hooks know it by its path there. Around a command the
 * project is watched anyway.
 */
export const fileForHooks = ({ edits, command }: CallKind): string | undefined =>
	command === undefined ? edits : undefined;

/** What is known of a run's copy besides its steps. `passedOver` has the copy's paths. */
export function factsOfCopy(
	{ linked, missing, conflicts }: CopyRun,
	{ root, original }: Pair,
	passedOver: readonly string[] = [],
): Pick<CopyLeft, "conflicts" | "missing" | "unwatched"> {
	const isItsRepository = (path: string): boolean => path.slice(root.length + 1) === ".git";
	const large = passedOver.filter((path) => !isItsRepository(path)).map((path) => moved(path, root, original));
	return { conflicts, missing, unwatched: large.filter((path) => !linked.includes(path)) };
}

/** After a crash, a copy's journal gives its steps and nothing else. */
export const NOTHING_ELSE_KNOWN: Omit<CopyLeft, "work" | "ignored"> = {
	conflicts: [],
	missing: [],
	unwatched: [],
	behindLinks: [],
};
