import { lstatSync, readdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isWithin } from "../../../core/changes/real-paths.ts";
import type { Baseline } from "../../../core/changes/watch/baseline.ts";
import type { GitStatus } from "../../../core/changes/watch/git-output.ts";
import {
	foldersAtRisk,
	isPrivate,
	MAX_KNOWN_MODES,
	type SeenModes,
	stricterMode,
} from "../../../core/changes/watch/modes.ts";
import { areModesStale, turnOfModes, type Watching } from "../../../core/changes/watch/watching.ts";
import { attempt } from "../../attempt.ts";
import { inSlices, ownTurn } from "../../event-loop.ts";
import { ancestorsOf } from "../../paths.ts";
import { appendEntry, readEntries } from "./journal.ts";

/** Remembers the modes of the files that git stands in for, also through a crash. */
export interface Modes {
	/**
	 * Brings the modes up to date while git takes a status. Where all are read afresh, it resolves to git's names for the
	 * private files.
	 */
	readonly update: (baseline: Baseline, status: Promise<GitStatus>) => Promise<string[]>;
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
	const folders = new Set<string>();
	const wholeFolders = new Set<string>();
	const unstored: [string, number][] = [];
	let rest: Generator<string> | undefined;

	const store = (): unknown => unstored.length > 0 && appendEntry(file, unstored.splice(0));

	function read(path: string): void {
		const seen = known.get(path);
		const mode = seen === undefined ? modeOf(path) : stricterMode(seen, modeOf(path));
		if (mode !== undefined && mode !== seen) {
			known.set(path, mode);
			unstored.push([path, mode]);
		}
		if (unstored.length >= SLICE_FILES) store();
		const folder = dirname(path);
		folders.add(folder);
		if (folder !== path && !known.has(folder)) read(folder);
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

	async function renew({ borrowed = [], gitDir }: Baseline): Promise<string[]> {
		known.clear();
		folders.clear();
		wholeFolders.clear();
		unstored.length = 0;
		rest = undefined;
		attempt(() => rmSync(file, { force: true }));
		await inSlices(borrowed, (name) => read(join(root, name)));
		store();
		// This file was made with the usual mode, as those of git are.
		const usual = modeOf(join(gitDir, "config")) ?? 0;
		return borrowed.filter((name) => isPrivate(known.get(join(root, name)), usual));
	}

	async function update(baseline: Baseline, status: Promise<GitStatus>): Promise<string[]> {
		// The command that the last snapshot was for begins first, and keeps the modes that were read for it.
		await ownTurn();
		if (areModesStale(state())) return renew(baseline);
		// git does not look at folders.
		await inSlices(folders, read);
		if ((await status).foundTouched) await inSlices(known.keys(), read);
		store();
		return [];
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

	return { update, readBefore, seenAt };
}
