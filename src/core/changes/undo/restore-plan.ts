import { byFile, type FileStep, joined, netStepsOfFile, reversed } from "../file-step.ts";
import { foldersAbove, isWithin, isWithinAny } from "../real-paths.ts";
import {
	asPrivate,
	hasSameContent,
	isAbsent,
	isFile,
	isSame,
	isUnsaved,
	stricterMode,
	type Version,
} from "../version.ts";

export const CAUSES = {
	noCopy: "has no saved copy",
	tooLarge: "is too large to save first",
	overlaps: "has changed since, in the same lines",
	changed: "has changed since",
	deleted: "has been deleted since",
	inUse: "is in use by a live run",
	behindLink: "now lies behind a link",
	movedHere: "was moved here, and cannot be put back",
	foreign: "is outside this copy of the project",
};

/** A file that is left alone, and why. */
export interface Obstacle {
	readonly path: string;
	readonly cause: string;
}

export interface Write extends FileStep {
	/** The file has a later change, which stays. */
	readonly merged?: boolean;
}

/** Each write goes from a file as it is, which is saved, to what it should be. */
export interface RestorePlan {
	readonly writes: readonly Write[];
	readonly left: readonly Obstacle[];
}

/** Asks for a three-way merge. The answer is the id of the result, or nothing if the changes overlap. */
export interface MergeRequest {
	readonly base: Version;
	readonly current: Version;
	readonly wanted: Version;
}

type Planning<Result> = Generator<MergeRequest, Result, string | undefined>;

/** What a file becomes by one step, or why it cannot take it. */
function* afterStep(current: Version, { before, after }: FileStep): Planning<Version | string> {
	const mode = current.mode === before.mode || !isFile(current) || !isFile(after) ? after.mode : current.mode;
	if (hasSameContent(current, after)) return { ...current, mode };
	if (isUnsaved(after)) return CAUSES.noCopy;
	if (isUnsaved(current)) return CAUSES.tooLarge;
	if (isAbsent(current) && isAbsent(before) && after.modeUnknown) return asPrivate(after);
	if (hasSameContent(current, before)) return { id: after.id, mode, folderModes: after.folderModes };
	if (isAbsent(current)) return CAUSES.deleted;
	if (![before, current, after].every(isFile)) return CAUSES.changed;
	const id = yield { base: before, current, wanted: after };
	return id === undefined ? CAUSES.overlaps : { id, mode, folderModes: after.folderModes };
}

function* planFile(steps: readonly FileStep[], current: Version): Planning<Write | string | undefined> {
	// Some steps may have been taken already, by an undo that was cut off or that shared them.
	const remaining = netStepsOfFile(steps.slice(steps.findLastIndex(({ after }) => isSame(after, current)) + 1));
	let result = current;
	for (const step of remaining) {
		const next = yield* afterStep(result, step);
		if (typeof next === "string") return next;
		result = next;
	}
	if (isSame(result, current)) return undefined;
	const whole = remaining.reduce(joined);
	// Folders come back as they were when the file was deleted, which may have been after its first change.
	const arrival = steps.findLast(({ before, after }) => isAbsent(before) && after.folderModes);
	const after = arrival && !isAbsent(result) ? { ...result, folderModes: arrival.after.folderModes } : result;
	return { ...whole, before: current, after, merged: !hasSameContent(result, whole.after) };
}

/**
 * Plans to take the steps, in order, on files that may have changed since. A file takes all of its steps or none.
 * `current` has each file's version, or the cause that keeps it from being touched.
 */
export function* planSteps(
	steps: readonly FileStep[],
	current: ReadonlyMap<string, Version | string>,
): Planning<RestorePlan> {
	const writes: Write[] = [];
	const left: Obstacle[] = [];
	const files = byFile(steps);
	for (const [path, now] of [...current].sort(([a], [b]) => (a < b ? -1 : 1))) {
		const outcome = typeof now === "string" ? now : yield* planFile(files.get(path) ?? [], now);
		if (typeof outcome === "string") left.push({ path, cause: outcome });
		else if (outcome) writes.push(outcome);
	}
	return { writes, left };
}

/** The steps that take these back, the latest first. */
export const stepsBack = (steps: readonly FileStep[]): FileStep[] =>
	steps
		.toSorted((a, b) => a.at - b.at)
		.map(reversed)
		.reverse();

/** Deletions go first, because a restored file may need the name of their folder. */
export const inWritingOrder = <Step extends FileStep>(writes: readonly Step[]): Step[] => [
	...writes.filter(({ after }) => isAbsent(after)),
	...writes.filter(({ after }) => !isAbsent(after)),
];

/** File times come from a coarser clock than ours. */
export const CLOCK_SLACK_MS = 50;

export const isMadeSince = (born: number, since: number): boolean => born > 0 && born >= since - CLOCK_SLACK_MS;

/** The writes that bring back a file whose content another write takes away, as when a move is undone. */
export function arrivals(writes: readonly FileStep[]): FileStep[] {
	const leaving = new Set(writes.filter(({ after }) => isAbsent(after)).map(({ before }) => before.id));
	return writes.filter(({ before, after }) => isAbsent(before) && leaving.has(after.id));
}

/** The modes that the folders around the files to be written once had, but for `cwd` and the folders above it. */
export function formerFolderModes(writes: readonly FileStep[], cwd: string): Map<string, number> {
	const former = new Map<string, number>();
	for (const { path, after } of writes) {
		for (const [depth, folder] of foldersAbove(path).reverse().entries()) {
			const mode = after.folderModes?.[depth];
			if (mode === undefined || isWithin(folder, cwd)) break;
			former.set(folder, stricterMode(former.get(folder) ?? mode, mode));
		}
	}
	return former;
}

/** A merge may empty a folder and make it again, which must not open it. `present` are the modes around the file now. */
export function keepingFoldersPrivate(write: Write, present: readonly (number | undefined)[]): Write {
	const folderModes = write.after.folderModes?.map((mode, depth) => stricterMode(mode, present[depth] ?? mode));
	return { ...write, after: { ...write.after, folderModes } };
}

/** Whether a folder was made while the steps were taken, and not by the user afterwards. */
export function madeDuring(steps: readonly FileStep[], since: number): (born: number) => boolean {
	const until = steps.reduce((latest, { at }) => Math.max(latest, at), 0);
	return (born) => isMadeSince(born, since) && Math.floor(born) <= until;
}

/** A file that moves back, and how many of the folders around its old place are gone. */
export interface Arrival {
	readonly id: string;
	readonly missingFolders: number;
}

/**
 * Whether a folder that deletions have emptied goes too. It does if it is new, or if it was itself moved there: a file
 * came with as many folders as its old place lacks.
 */
export function emptiedFolderRule(
	writes: readonly FileStep[],
	arriving: readonly Arrival[],
	since: number,
): (folder: string, born: number) => boolean {
	const fewestMissing = new Map<string, number>();
	for (const { id, missingFolders } of arriving)
		fewestMissing.set(id, Math.min(missingFolders, fewestMissing.get(id) ?? Infinity));
	const cameWith = ({ path, before }: FileStep): string[] =>
		foldersAbove(path)
			.reverse()
			.slice(0, fewestMissing.get(before.id) ?? 0);
	const movedHere = new Set(writes.filter(({ after }) => isAbsent(after)).flatMap(cameWith));
	// A file system that keeps no birth time gives 0.
	return (folder, born) => born === 0 || isMadeSince(born, since) || isWithinAny(movedHere, folder);
}

/** Nothing can be written, although something should be. */
export const isRefused = ({ writes, left }: RestorePlan): boolean => writes.length === 0 && left.length > 0;

/** A new plan, without the writes to files that the user was not asked about. */
export function withinAsked(fresh: RestorePlan, asked: RestorePlan): RestorePlan {
	const named = new Set(asked.writes.map(({ path }) => path));
	const others = fresh.writes.filter(({ path }) => !named.has(path));
	return {
		writes: fresh.writes.filter(({ path }) => named.has(path)),
		left: [...fresh.left, ...others.map(({ path }) => ({ path, cause: CAUSES.changed }))],
	};
}

/** An error as the rest of a sentence about a file. */
export const causeOf = (error: string): string =>
	Object.values(CAUSES).includes(error) ? error : `cannot be written: ${error}`;
