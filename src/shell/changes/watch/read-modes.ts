import { lstatSync, readdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isWithin } from "../../../core/changes/real-paths.ts";
import { foldersAtRisk, isPrivate, MAX_KNOWN_MODES, type SeenModes } from "../../../core/changes/watch/modes.ts";
import { areModesStale, turnOfModes, type Watching } from "../../../core/changes/watch/watching.ts";
import { attempt } from "../../attempt.ts";
import { inSlices, ownTurn } from "../../event-loop.ts";
import { ancestorsOf } from "../../paths.ts";
import { appendEntry, readEntries } from "./journal.ts";

/** Remembers the modes of the files that git stands in for, also through a crash. */
export interface Modes {
	/** Starts afresh if that is due, and then resolves to git's names for the private files, where all modes are read. */
	readonly renew: () => Promise<string[]>;
	/** Reads the modes of the paths that a command names, and goes on with the rest whenever nothing else is being done. */
	readonly readBefore: (command: string, named: readonly string[]) => Promise<void>;
	readonly seenAt: (path: string) => SeenModes;
}

const SLICE_FILES = 500;
const WAIT_MS = 25;

function modeOf(path: string): number | undefined {
	const stats = attempt(() => lstatSync(path, { throwIfNoEntry: false }));
	return stats && !stats.isSymbolicLink() ? stats.mode & 0o7777 : undefined;
}

export function createModes(file: string, state: () => Watching): Modes {
	const { root } = state().subject;
	const known = new Map(readEntries<[string, number][]>(file).flat());
	const wholeFolders = new Set<string>();
	const unstored: [string, number][] = [];
	let rest: Generator<string> | undefined;

	const store = (): unknown => unstored.length > 0 && appendEntry(file, unstored.splice(0));

	function read(path: string): void {
		const mode = modeOf(path);
		if (mode !== undefined) {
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
		const { baseline } = state().subject;
		if (!baseline || !areModesStale(state())) return [];
		known.clear();
		wholeFolders.clear();
		unstored.length = 0;
		rest = undefined;
		attempt(() => rmSync(file, { force: true }));
		const { borrowed = [], gitDir } = baseline;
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

	const seenAt = (path: string): SeenModes => ({
		file: known.get(path),
		folders: ancestorsOf(dirname(path)).map((folder) => known.get(folder) ?? modeOf(folder)),
	});

	return { renew, readBefore, seenAt };
}
