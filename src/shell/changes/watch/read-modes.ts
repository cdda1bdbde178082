import { lstatSync, readdirSync, rmSync, type Stats } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { cached } from "../../../core/caches.ts";
import { isWithin } from "../../../core/changes/real-paths.ts";
import { stricterMode } from "../../../core/changes/version.ts";
import { foldersAtRisk, isPrivate, MAX_KNOWN_MODES, type SeenModes } from "../../../core/changes/watch/modes.ts";
import { areModesStale, turnOfModes, type Watching } from "../../../core/changes/watch/watching.ts";
import { attempt } from "../../attempt.ts";
import { inSlices, ownTurn } from "../../event-loop.ts";
import { ancestorsOf } from "../../paths.ts";
import { foldersAround } from "../folder-modes.ts";
import { appendEntry, readEntries } from "./journal.ts";

/** Remembers the modes of folders, and of the files that git stands in for, also through a crash. */
export interface Modes {
	/** Starts afresh if that is due, and then resolves to git's names for the private files, where all modes are read. */
	readonly renew: () => Promise<string[]>;
	/** Reads the modes of the paths that a command names, and goes on with the rest whenever nothing else is being done. */
	readonly readBefore: (command: string, named: readonly string[]) => Promise<void>;
	/** Reads the folders that are known, and those around the saved files. Nothing else shows that one has a new mode. */
	readonly readFolders: () => Promise<void>;
	/** Of git's names, those of the files that no longer have the mode that was read. */
	readonly changedAmong: (names: readonly string[]) => Promise<string[]>;
	readonly seenAt: (path: string) => SeenModes;
}

const SLICE_FILES = 500;
const WAIT_MS = 25;

const statsOf = (path: string): Stats | undefined => attempt(() => lstatSync(path, { throwIfNoEntry: false }));

const modeIn = (stats: Stats | undefined): number | undefined =>
	stats && !stats.isSymbolicLink() ? stats.mode & 0o7777 : undefined;

const modeOf = (path: string): number | undefined => modeIn(statsOf(path));

export function createModes(file: string, state: () => Watching): Modes {
	const { root } = state().subject;
	const known = new Map(readEntries<[string, number][]>(file).flat());
	const firstOfFolders = new Map<string, number>();
	const wholeFolders = new Set<string>();
	const unstored: [string, number][] = [];
	let rest: Generator<string> | undefined;

	const store = (): unknown => unstored.length > 0 && appendEntry(file, unstored.splice(0));

	/** A folder's `chmod` during a run may be the user's or a command's, so the more private mode counts. */
	function modeThatCounts(path: string): number | undefined {
		const stats = statsOf(path);
		const mode = modeIn(stats);
		if (mode === undefined || !stats?.isDirectory()) return mode;
		return stricterMode(
			cached(firstOfFolders, path, () => mode),
			mode,
		);
	}

	function read(path: string): void {
		const mode = modeThatCounts(path);
		if (mode !== undefined && mode !== known.get(path)) {
			known.set(path, mode);
			unstored.push([path, mode]);
		}
		if (unstored.length >= SLICE_FILES) store();
		if (dirname(path) !== path && !known.has(dirname(path))) read(dirname(path));
	}

	function* unreadIn(folder: string, passedOver = new Set(state().passedOver)): Generator<string> {
		if (wholeFolders.has(folder) || passedOver.has(folder) || known.size > MAX_KNOWN_MODES) return;
		for (const entry of attempt(() => readdirSync(folder, { withFileTypes: true })) ?? []) {
			const path = join(folder, entry.name);
			if (!known.has(path)) yield path;
			if (entry.isDirectory()) yield* unreadIn(path, passedOver);
		}
		wholeFolders.add(folder);
	}

	async function readRest(paths: Generator<string>): Promise<void> {
		let count = 0;
		for (const path of paths) {
			if (count++ % SLICE_FILES === 0) {
				await sleep(1, undefined, { ref: false });
				while (turnOfModes(state(), Date.now()) === "wait") await sleep(WAIT_MS, undefined, { ref: false });
				if (rest !== paths || turnOfModes(state(), Date.now()) === "stop") break;
			}
			read(path);
		}
		if (rest === paths) rest = undefined;
		store();
	}

	async function renew(): Promise<string[]> {
		// The command that the last snapshot was for begins first, and keeps the modes that were read for it.
		await ownTurn();
		if (!areModesStale(state())) return [];
		known.clear();
		firstOfFolders.clear();
		wholeFolders.clear();
		unstored.length = 0;
		rest = undefined;
		attempt(() => rmSync(file, { force: true }));
		const { borrowed, gitDir } = state().subject.baseline ?? {};
		if (!borrowed || !gitDir) return [];
		await inSlices(borrowed, (name) => read(join(root, name)));
		store();
		// This file was made with the usual mode, as those of git are.
		const usual = modeOf(join(gitDir, "config")) ?? 0;
		return borrowed.filter((name) => isPrivate(known.get(join(root, name)), usual));
	}

	async function readBefore(command: string, named: readonly string[]): Promise<void> {
		for (const path of named) if (isWithin(root, path)) read(path);
		const isAllRead = state().subject.baseline?.borrowed !== undefined;
		for (const folder of isAllRead ? [] : foldersAtRisk(command, named, root)) await inSlices(unreadIn(folder), read);
		store();
		if (isAllRead || rest) return;
		rest = unreadIn(root);
		readRest(rest);
	}

	async function readFolders(): Promise<void> {
		await inSlices(new Set([...firstOfFolders.keys(), ...foldersAround(state().known.keys())]), read);
		store();
	}

	async function changedAmong(names: readonly string[]): Promise<string[]> {
		const changed: string[] = [];
		await inSlices(names, (name) => {
			const path = join(root, name);
			if (known.has(path) && known.get(path) !== modeOf(path)) changed.push(name);
		});
		return changed;
	}

	const seenAt = (path: string): SeenModes => ({
		file: known.get(path),
		folders: ancestorsOf(dirname(path)).map((folder) => known.get(folder) ?? modeOf(folder)),
	});

	return { renew, readBefore, readFolders, changedAmong, seenAt };
}
