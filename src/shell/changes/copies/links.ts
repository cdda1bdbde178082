import {
	constants,
	copyFileSync,
	existsSync,
	lstatSync,
	mkdirSync,
	readdirSync,
	readlinkSync,
	symlinkSync,
} from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { dependencyEntry, isCache, type Pair } from "../../../core/changes/copies/filling.ts";
import { isWithin, moved } from "../../../core/changes/real-paths.ts";
import { attempt } from "../../attempt.ts";
import { inSlices } from "../../event-loop.ts";

/** Makes the copy's version of one of the project's links. It leads into the copy if that link leads into the project. */
export function copyLink({ root, original }: Pair, link: string, target: string): void {
	const reached = resolve(dirname(link), target);
	const keepsItsMeaning = isWithin(original, reached) && !isAbsolute(target);
	symlinkSync(keepsItsMeaning ? target : moved(reached, original, root), moved(link, original, root));
}

/**
 * Gives the copy a folder of its own with a link to each package. What a build adds to it then stays in the copy, and a
 * workspace's links lead to the copy's packages.
 */
export async function linkDependencies(pair: Pair, folder: string): Promise<void> {
	mkdirSync(moved(folder, pair.original, pair.root), { recursive: true });
	await inSlices(readdirSync(folder, { withFileTypes: true }), async (entry) => {
		const from = join(folder, entry.name);
		const to = moved(from, pair.original, pair.root);
		const way = dependencyEntry(entry.name, entry.isDirectory());
		// git may have put a tracked file or folder there.
		const there = lstatSync(to, { throwIfNoEntry: false });
		if (way === "omit" || (there && !there.isDirectory())) return;
		if (entry.isSymbolicLink()) copyLink(pair, from, readlinkSync(from));
		else if (way === "enter" || there) await linkDependencies(pair, from);
		else if (way === "link") symlinkSync(from, to, "junction");
		else if (entry.isFile()) copyFileSync(from, to, constants.COPYFILE_FICLONE);
	});
}

const MAX_SEARCHED_FILES = 200_000;

/** What was written or emptied in the project's dependency folders since `time`, perhaps through a copy's links. */
export async function writtenSince(folders: readonly string[], time: number): Promise<string[]> {
	const written: string[] = [];
	const pending = folders.filter(existsSync);
	let searched = 0;
	const isWritten = (path: string): boolean => (attempt(() => lstatSync(path).ctimeMs) ?? 0) >= time;
	await inSlices(pending, (folder) => {
		if (searched > MAX_SEARCHED_FILES) return;
		const entries = attempt(() => readdirSync(folder, { withFileTypes: true })) ?? [];
		searched += entries.length;
		for (const entry of entries.filter(({ name }) => !isCache(name))) {
			const path = join(folder, entry.name);
			if (entry.isDirectory()) pending.push(path);
			else if (isWritten(path)) written.push(path);
		}
		// A deletion leaves no trace but the folder's own time.
		if (isWritten(folder) && !entries.some(({ name }) => isWritten(join(folder, name)))) written.push(folder);
	});
	return written;
}
