import { chmodSync, lstatSync } from "node:fs";
import { dirname } from "node:path";
import { cached } from "../../core/caches.ts";
import { modeInCopy, type Pair } from "../../core/changes/copies/filling.ts";
import { type FileStep, pathsOf } from "../../core/changes/file-step.ts";
import { isWithin, moved } from "../../core/changes/real-paths.ts";
import { formerFolderModes } from "../../core/changes/undo/restore-plan.ts";
import { stricterMode } from "../../core/changes/version.ts";
import { attempt } from "../attempt.ts";
import { inSlices } from "../event-loop.ts";
import { isBehindLink } from "../paths.ts";

/** Undefined for anything but a folder. */
function inspectFolder(path: string): { mode: number; bornAt: number } | undefined {
	const stats = attempt(() => lstatSync(path, { throwIfNoEntry: false }));
	return stats?.isDirectory() ? { mode: stats.mode & 0o7777, bornAt: stats.birthtimeMs } : undefined;
}

/** Each folder that one of the files lies in, at any depth. */
export function foldersAround(files: Iterable<string>): Set<string> {
	const folders = new Set<string>();
	for (const file of files) {
		for (let folder = dirname(file); !folders.has(folder); folder = dirname(folder)) folders.add(folder);
	}
	return folders;
}

/** Gives the modes of the folders around a file, from the inside out, and reads each folder once. */
export function folderModesReader(): (file: string) => (number | undefined)[] {
	const read = new Map<string, (number | undefined)[]>();
	return function around(path): (number | undefined)[] {
		const folder = dirname(path);
		return folder === path ? [] : cached(read, folder, () => [inspectFolder(folder)?.mode, ...around(folder)]);
	};
}

/** A command in a copy may move a folder, which must be as private there as in the project and in the run's work. */
export function copyFolderModes(
	{ root, original }: Pair,
	files: readonly string[],
	work: readonly FileStep[],
): Promise<void> {
	const inWork = formerFolderModes(work, original);
	return inSlices(foldersAround([...files, ...pathsOf(work)]), (source) => {
		if (source === original || !isWithin(original, source)) return;
		const path = moved(source, original, root);
		const mode = modeInCopy(inspectFolder(source)?.mode, inWork.get(source));
		const now = inspectFolder(path)?.mode;
		if (mode && now && mode !== now && !isBehindLink(path)) attempt(() => chmodSync(path, mode));
	});
}

/** A folder that a run removed and made again must not show the files that come back to more people than the old one. */
export function restrictRemadeFolders(
	writes: readonly FileStep[],
	cwd: string,
	isRemade: (born: number) => boolean,
): Promise<void> {
	return inSlices(formerFolderModes(writes, cwd), ([folder, former]) => {
		const now = inspectFolder(folder);
		if (!now || !isRemade(now.bornAt)) return;
		const mode = stricterMode(now.mode, former);
		if (mode !== now.mode && !isBehindLink(folder)) attempt(() => chmodSync(folder, mode));
	});
}
