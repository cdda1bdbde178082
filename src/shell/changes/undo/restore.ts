import {
	chmodSync,
	constants,
	copyFileSync,
	existsSync,
	lstatSync,
	mkdirSync,
	readFileSync,
	renameSync,
	rmdirSync,
	rmSync,
	symlinkSync,
	writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { CONFLICT_LABELS } from "../../../core/changes/copies/held-work.ts";
import { type FileStep, pathsOf } from "../../../core/changes/file-step.ts";
import { isWithin } from "../../../core/changes/real-paths.ts";
import {
	arrivals,
	CAUSES,
	causeOf,
	emptiedFolderRule,
	inWritingOrder,
	isMadeSince,
	type MergeRequest,
	type Obstacle,
	planSteps,
	type RestorePlan,
	type Write,
} from "../../../core/changes/undo/restore-plan.ts";
import { ABSENT, isAbsent, isLink, isSame, type Version } from "../../../core/changes/version.ts";
import { errorText } from "../../../core/text.ts";
import { attempt } from "../../attempt.ts";
import { inSlices } from "../../event-loop.ts";
import { ancestorsOf, isBehindLink } from "../../paths.ts";
import { runGit } from "../git.ts";
import { namesIn } from "../store/folders.ts";
import { type Blobs, inspect } from "../watch/blobs.ts";

/** git merges the three, with markers where they overlap. Undefined for binary files. */
export async function mergeFiles(
	blobs: Blobs,
	request: MergeRequest,
): Promise<{ id: string; isClean: boolean } | undefined> {
	const empty = { id: `file:${blobs.saveBytes(Buffer.alloc(0))}`, mode: 0 };
	const files = [request.current, request.base, request.wanted].map((side) =>
		blobs.pathOf(isAbsent(side) ? empty : side),
	);
	const args = ["merge-file", "-p", ...CONFLICT_LABELS.flatMap((label) => ["-L", label]), ...files];
	// The exit code is the number of conflicts.
	const merged = await runGit(dirname(blobs.pathOf(empty)), args, { accepts: (code) => code < 128 }).catch(
		() => undefined,
	);
	return merged && { id: `file:${blobs.saveBytes(merged.output)}`, isClean: merged.code === 0 };
}

export async function planFrom(
	blobs: Blobs,
	steps: readonly FileStep[],
	current: ReadonlyMap<string, Version | string>,
): Promise<RestorePlan> {
	const planning = planSteps(steps, current);
	let next = planning.next();
	while (!next.done) {
		const merged = await mergeFiles(blobs, next.value);
		next = planning.next(merged?.isClean ? merged.id : undefined);
	}
	return next.value;
}

/** Saves the files as they are now, and plans to take the steps on them. */
export async function planNow(
	blobs: Blobs,
	steps: readonly FileStep[],
	obstacleAt: (path: string) => string | undefined,
	limit?: number,
	earlier?: RestorePlan,
): Promise<RestorePlan> {
	const current = new Map<string, Version | string>();
	const paths = new Set(pathsOf(steps));
	const saved = new Map(earlier?.writes.map(({ path, before }) => [path, before]));
	await inSlices(paths, async (path) => {
		if (!isBehindLink(path))
			return current.set(path, obstacleAt(path) ?? (await blobs.save(path, limit, saved.get(path))));
		// A link that took a folder's place goes first, and then the file is simply missing.
		const isReplaced = ancestorsOf(dirname(path)).some((folder) => paths.has(folder) && inspect(folder));
		return current.set(path, isReplaced ? ABSENT : CAUSES.behindLink);
	});
	return planFrom(blobs, steps, current);
}

/** Throws at the first file that it meets. */
function removeEmptyFolder(folder: string): void {
	for (const name of namesIn(folder)) if (!inspect(join(folder, name))) removeEmptyFolder(join(folder, name));
	rmdirSync(folder);
}

/** A folder that comes back has the mode that it had, so a private one stays private. */
function makeFolder(folder: string, [mode, ...outerModes]: readonly number[]): void {
	if (existsSync(folder)) return;
	makeFolder(dirname(folder), outerModes);
	mkdirSync(folder);
	if (mode !== undefined) chmodSync(folder, mode | 0o700);
}

/** A file is replaced in one step, so that a crash cannot leave half of it. */
export function put(blobs: Blobs, path: string, version: Version): void {
	const stats = inspect(path);
	if (isAbsent(version)) {
		if (stats) rmSync(path);
		return;
	}
	makeFolder(dirname(path), version.folderModes ?? []);
	if (!stats && lstatSync(path, { throwIfNoEntry: false })) removeEmptyFolder(path);
	const isShared = stats?.isFile() && (stats.nlink > 1 || Number(stats.uid) !== (process.getuid?.() ?? 0));
	if (stats && isShared && !isLink(version)) {
		// Only a write in place keeps its other names and its owner.
		writeFileSync(path, readFileSync(blobs.pathOf(version)));
		if ((Number(stats.mode) & 0o7777) !== version.mode) chmodSync(path, version.mode);
		return;
	}
	// The name is always the same, so that finishing an undo that was cut off removes what it left.
	const temporary = join(dirname(path), ".pi-orchestrator-restoring");
	rmSync(temporary, { force: true });
	try {
		if (isLink(version)) symlinkSync(readFileSync(blobs.pathOf(version)), temporary);
		else {
			copyFileSync(blobs.pathOf(version), temporary, constants.COPYFILE_FICLONE);
			chmodSync(temporary, version.mode);
		}
		renameSync(temporary, path);
	} catch (error) {
		rmSync(temporary, { force: true });
		throw error;
	}
}

/** How many of the folders around a file are gone, or have given way to a file, a link or a new folder. */
function missingAround(path: string, since: number): number {
	function isAsBefore(folder: string): boolean {
		const stats = attempt(() => lstatSync(folder));
		return stats?.isDirectory() === true && !isMadeSince(stats.birthtimeMs, since);
	}
	return ancestorsOf(dirname(path)).findLastIndex((folder) => !isAsBefore(folder)) + 1;
}

export interface WriteScope {
	/** Folders that are older than this stay when they are emptied. */
	readonly since: number;
	/** This folder and those above it always stay. */
	readonly cwd: string;
}

/** Carries out writes, file by file. One that fails, or whose file has changed since it was planned, is left. */
export async function write(blobs: Blobs, planned: readonly Write[], { since, cwd }: WriteScope): Promise<RestorePlan> {
	const writes: Write[] = [];
	const left: Obstacle[] = [];
	const arriving = arrivals(planned).map(({ path, after }) => ({
		id: after.id,
		missingFolders: missingAround(path, since),
	}));
	const goesToo = emptiedFolderRule(planned, arriving, since);
	await inSlices(inWritingOrder(planned), async (step) => {
		const { path, before, after } = step;
		try {
			if (isBehindLink(path)) throw new Error(CAUSES.behindLink);
			if (!isSame(await blobs.save(path, Infinity, before), before)) throw new Error(CAUSES.changed);
			put(blobs, path, after);
			writes.push(step);
		} catch (error) {
			left.push({ path, cause: causeOf(errorText(error)) });
			return;
		}
		const emptied = isAbsent(after) ? ancestorsOf(dirname(path)).filter((folder) => !isWithin(folder, cwd)) : [];
		// The first folder that is not empty ends it.
		attempt(() => {
			for (const folder of emptied) if (goesToo(folder, lstatSync(folder).birthtimeMs)) rmdirSync(folder);
		});
	});
	return { writes, left };
}
