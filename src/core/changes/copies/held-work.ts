import { runsRecordedIn } from "../../runs/records.ts";
import { isLive, type Run } from "../../runs/run.ts";
import { count } from "../../text.ts";
import { type FileStep, ignoredPlace, ownSteps } from "../file-step.ts";
import { listChanges, type NameOf, sampleOf, wholeSteps } from "../summarize.ts";
import type { Changes, CopyFacts } from "../summary.ts";
import { NO_CHANGES } from "../summary.ts";
import { canBeUndone } from "../undo/choice.ts";
import type { Obstacle } from "../undo/restore-plan.ts";
import { listObstacles, listPaths } from "../undo/undo-text.ts";
import { hashOf, isUnsaved } from "../version.ts";
import type { RunHeader } from "../watch/attribution.ts";

const DETACHES = /(?<![&<>|])&(?![&>])|\b(?:setsid|tmux|screen|pm2|forever)\b/;

/** Whether a command may leave a process behind, such as a watcher that goes on writing to its folder. */
export const mayLeaveProcess = (command: string): boolean => DETACHES.test(command);

export const bundleName = ({ id, startedAt }: RunHeader): string => `run-${id}-${startedAt}.bundle`;

export const CONFLICT_LABELS = ["the project now", "before your change", "your change"] as const;

export const hasConflictMarkers = (text: string): boolean => `\n${text}`.includes(`\n<<<<<<< ${CONFLICT_LABELS[0]}`);

export const UNRESOLVED = "still has conflict markers";

/** What a build leaves in ignored files stays in the copy. */
export function splitWork(steps: readonly FileStep[]): { work: FileStep[]; ignored: FileStep[] } {
	const whole = wholeSteps(ownSteps(steps));
	return { work: whole.filter((step) => !ignoredPlace(step)), ignored: whole.filter((step) => ignoredPlace(step)) };
}

/** The run whose held work a run starts from, if there is one. */
export function heldBefore(run: Run, find: (id: string | undefined) => Run | undefined): Run | undefined {
	const previous = find(run.continues ?? run.after);
	if (!previous || !(run.isolate || run.continues)) return undefined;
	// A step that never started has nothing of its own.
	if (previous.startedAt === undefined) return heldBefore(previous, find);
	return previous.changes?.held ? previous : undefined;
}

/** The checkpoint of a run's held work, as a list that is empty if there is none. */
export const heldKeys = (run: Run | undefined): string[] => (run?.changes?.copy?.key ? [run.changes.copy.key] : []);

/** The runs whose held work is part of this run's. */
export function carriedRuns(run: Run, find: (id: string | undefined) => Run | undefined): Run[] {
	const previous = heldBefore(run, find);
	return previous ? [previous, ...carriedRuns(previous, find)] : [];
}

/** Whether a conversation with these records holds a run's work. Its record may be from before the run ended. */
export function stillHolds(records: readonly unknown[], { id, startedAt }: Pick<Run, "id" | "startedAt">): boolean {
	const latest = runsRecordedIn(records).findLast((run) => run.id === id && run.startedAt === startedAt);
	return latest !== undefined && (latest.changes?.copy?.fate ?? "held") === "held";
}

export const withFate = (changes: Changes, fate: CopyFacts["fate"]): Changes => ({
	...changes,
	held: undefined,
	copy: { ...changes.copy, fate, key: undefined, conflicts: undefined },
});

export interface CopyOutcome {
	/** The steps that were seen in the real project: its merges, and what changed there during its commands. */
	readonly inProject: readonly FileStep[];
	readonly ignored: readonly FileStep[];
	/** The places in the copy that were too large to watch, other than its links to dependencies. */
	readonly unwatched: readonly string[];
	readonly conflicts: readonly string[];
	readonly missing: readonly string[];
	/** Files that changed behind the copy's links to dependency folders. */
	readonly behindLinks: readonly string[];
}

export const mergedSteps = (inProject: readonly FileStep[]): FileStep[] =>
	inProject.filter(({ author }) => author === "edit");

export function copyFacts(outcome: CopyOutcome, nameOf: NameOf): Omit<CopyFacts, "fate"> {
	const escaped = [
		...listChanges(wholeSteps(outcome.inProject.filter(({ author }) => author !== "edit")), nameOf),
		...outcome.behindLinks.map((path) => ({ path: nameOf(path), kind: "modified" as const })),
	];
	const made = outcome.unwatched.map((path) => ({ path: `${nameOf(path)}/`, kind: "created" as const }));
	return {
		conflicts: sampleOf(outcome.conflicts.map(nameOf)),
		escaped: sampleOf(escaped),
		ignored: sampleOf([...made, ...listChanges(outcome.ignored, nameOf)]),
		missing: sampleOf(outcome.missing.map(nameOf)),
	};
}

export const nothingHeld = ({ id }: Run): string => `Run ${id} has no work that is held.`;

/** Why a run's work cannot be applied or discarded, if it cannot. */
export function notHeldReason(run: Run): string | undefined {
	if (isLive(run)) return `Run ${run.id} is still ${run.status}.`;
	return run.changes?.held ? undefined : nothingHeld(run);
}

export const COPY_TEXT = {
	cannotCopy: (why: string): string => `no private copy could be made: ${why}`,
	cannotRefresh: (why: string): string => `The private copy could not be brought up to date: ${why}`,
	commitsNotSaved: (why: string): string => `the commits in its copy could not be saved: ${why}`,
	notMerged: (why: string): string => `its work could not be merged: ${why}`,
	mergedEarlier: (paths: readonly string[], nameOf: NameOf): string =>
		`its earlier changes are in the project: ${listPaths(paths, nameOf, 5)}`,
	notStored: (folder: string, why: string): string => `its work is only in ${folder}: ${why}`,
	applied: ({ id }: Run, paths: readonly string[], nameOf: NameOf): string =>
		paths.length === 0
			? `Run ${id}'s work is in the project already.`
			: `Run ${id}'s work is applied: ${listPaths(paths, nameOf)}.`,
	conflicts: ({ id }: Run, left: readonly Obstacle[], nameOf: NameOf): string =>
		`Run ${id}'s work conflicts with the project, so none of it was applied: ${listObstacles(left, nameOf)}. It is still held. Continue the run and ask it to resolve the conflict markers that its copy will show.`,
	userApplied: (text: string): string => `The user applied held work. ${text}`,
	discardQuestion: ({ id }: Run): [title: string, message: string] => [
		`Discard run ${id}'s held work?`,
		"It cannot be brought back.",
	],
	discarded: ({ id }: Run): string => `Run ${id}'s work is discarded.`,
	discardedHere: ({ id }: Run): string =>
		`Run ${id}'s work is discarded here. Its files stay, because another conversation still holds it.`,
	storedAfterCrash: (folder: string): string =>
		`A conversation was not saved and was cut off, and its held work could not be left as patches. Its files are in ${folder}`,
	leftAsStored: (folder: string): string =>
		`This conversation is not saved, and its held work could not be left as patches. Its files are in ${folder}`,
	userDiscarded: ({ id }: Run): string => `The user discarded run ${id}'s held work. It never reached the project.`,
};

/** The steps that no patch can hold, because the file's old version was not saved, and whose new one was. */
export const leftWhole = (work: readonly FileStep[]): FileStep[] =>
	work.filter(({ before, after }) => isUnsaved(before) && hashOf(after) !== undefined);

export interface SavedWork {
	readonly project: string;
	readonly files: readonly string[];
}

/** Names the files in which the held work of a conversation that is not saved was left. */
export function patchesNotice(saved: readonly SavedWork[], wasCutOff: boolean): string {
	const cause = wasCutOff
		? `A conversation in ${saved[0]?.project} was not saved and was cut off`
		: "This conversation is not saved";
	return [
		`${cause}, so its held work is left in these files. git apply takes a patch, in the project's top folder.`,
		...saved.flatMap(({ files }) => files.map((file) => `  ${file}`)),
	].join("\n");
}

export interface HeldSize {
	readonly key: string;
	readonly bytes: number;
}

/** The doctor's lines on held work. */
export function heldReport(runs: readonly Run[], held: readonly HeldSize[], size: (bytes: number) => string): string[] {
	const runOf = ({ key }: HeldSize): Run | undefined => runs.find(({ changes }) => changes?.copy?.key === key);
	const here = held.flatMap((work) => {
		const id = runOf(work)?.id;
		return id ? `Run ${id} holds ${size(work.bytes)} of work: /fleet apply ${id} or /fleet discard ${id}` : [];
	});
	const others = held.filter((work) => !runOf(work));
	if (others.length === 0) return here;
	const bytes = others.reduce((sum, work) => sum + work.bytes, 0);
	return [...here, `Other branches and conversations hold the work of ${count(others.length, "run")}: ${size(bytes)}`];
}

/** How a run's record changes when its work stops being held. */
export function revisionFor(
	run: Run,
	fate: CopyFacts["fate"],
	more?: Partial<Changes>,
): Pick<Run, "changes" | "undone"> {
	// Work that is discarded is as far from the project as work that is undone.
	const undone = fate === "discarded" && !canBeUndone(run);
	return { changes: { ...withFate(run.changes ?? NO_CHANGES, fate), ...more }, undone };
}
