import { readFileSync } from "node:fs";
import { hasConflictMarkers, splitWork, UNRESOLVED } from "../../../core/changes/copies/held-work.ts";
import { type FileStep, pathsOf, reversed } from "../../../core/changes/file-step.ts";
import { isWithin, moved } from "../../../core/changes/real-paths.ts";
import { movedSteps } from "../../../core/changes/store/checkpoint.ts";
import { keepingFoldersPrivate, type RestorePlan } from "../../../core/changes/undo/restore-plan.ts";
import { isAbsent, isFile, isLink, type Version } from "../../../core/changes/version.ts";
import type { RunHeader } from "../../../core/changes/watch/attribution.ts";
import { MAX_FILE_BYTES } from "../../../core/changes/watch/coverage.ts";
import { attempt } from "../../attempt.ts";
import type { Context } from "../context.ts";
import { folderModesReader } from "../folder-modes.ts";
import { planNow, write } from "../undo/restore.ts";
import { type Blobs, inspect } from "../watch/blobs.ts";
import { accountOf } from "../watch/run-watch.ts";
import type { Watcher } from "../watch/watcher.ts";

/** What a run has changed in its copy, with the project's paths, also as the targets of links. */
export function workIn(blobs: Blobs, copy: Watcher, header: RunHeader): ReturnType<typeof splitWork> {
	const { root, original = root } = copy.subject();
	function forProject(version: Version): Version {
		const target = isLink(version) && attempt(() => readFileSync(blobs.pathOf(version), "utf8"));
		if (!target || !isWithin(root, target)) return version;
		return { ...version, id: `link:${blobs.saveBytes(Buffer.from(moved(target, root, original)))}` };
	}
	const modesAround = folderModesReader();
	/** The run may have made a folder private after it wrote the file. */
	function withFoldersAsLeft({ path, after }: FileStep): Version {
		const folderModes = modesAround(path);
		return !isAbsent(after) && folderModes.every((mode) => mode !== undefined) ? { ...after, folderModes } : after;
	}
	const steps = accountOf(copy, header).steps.map((step) => ({
		...step,
		after: forProject(withFoldersAsLeft(step)),
		before: forProject(step.before),
	}));
	return splitWork(movedSteps(steps, root, original));
}

function showsConflict(blobs: Blobs, { after }: FileStep): boolean {
	const size = isFile(after) ? inspect(blobs.pathOf(after))?.size : undefined;
	return (
		size !== undefined && size <= MAX_FILE_BYTES && hasConflictMarkers(readFileSync(blobs.pathOf(after), "latin1"))
	);
}

export const pathsWithMarkers = (blobs: Blobs, steps: readonly FileStep[]): string[] =>
	pathsOf(steps.filter((step) => showsConflict(blobs, step)));

/** Wraps the writing of a merge, so that it is credited and saved. */
export type AroundWrites = (plan: RestorePlan, writeAll: () => Promise<RestorePlan>) => Promise<RestorePlan>;

/** Merges work into the project, all or none. If anything is `left`, nothing was written. */
export function mergeWork(
	context: Context,
	blobs: Blobs,
	work: readonly FileStep[],
	around: AroundWrites,
): Promise<RestorePlan> {
	return context.writing(async () => {
		const unresolved = pathsWithMarkers(blobs, work);
		const plan = await planNow(blobs, work, (path) => (unresolved.includes(path) ? UNRESOLVED : undefined), Infinity);
		if (plan.left.length > 0) return { writes: [], left: plan.left };
		const cwd = context.home();
		return around(plan, async () => {
			const modesAround = folderModesReader();
			const writes = plan.writes.map((each) => keepingFoldersPrivate(each, modesAround(each.path)));
			// As in git, a folder goes with its last file.
			const done = await write(blobs, writes, { since: 0, cwd });
			if (done.left.length === 0) return done;
			await write(blobs, done.writes.map(reversed), { since: 0, cwd });
			return { writes: [], left: done.left };
		});
	});
}
