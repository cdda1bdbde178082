import { randomUUID } from "node:crypto";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { WORKING_BYTES } from "../../../core/changes/store/retention.ts";
import { attempt } from "../../attempt.ts";
import { cached } from "../../caches.ts";
import { type Blobs, createBlobs } from "../watch/blobs.ts";
import { createWatcher, type Watcher, type WatcherNeeds } from "../watch/watcher.ts";
import { type Folders, remove } from "./folders.ts";

/** What one process keeps for its snapshots and private copies. Checkpoints do not depend on it. */
export interface Working {
	readonly folder: string;
	readonly blobs: Blobs;
	readonly watchers: ReadonlyMap<string, Watcher>;
	readonly watcherOf: (root: string) => Watcher;
	/** What a new watcher needs, with a folder of its own. */
	readonly watcherNeeds: () => WatcherNeeds;
}

export interface WorkingFolder {
	/** The working folder is marked as in use until `release` is called, so that a crash leaves it to be recovered. */
	readonly use: () => { working: Working; release: () => void };
	readonly current: () => Working | undefined;
	/** Removes it, unless it is in use. */
	readonly drop: () => Promise<void>;
}

export type Surroundings = Pick<WatcherNeeds, "isPiFile" | "userRanSince">;

/** Holds the folder that pi ran in. */
export const IN_USE_FILE = "in-use";
export const WATCHER_PREFIX = "watch-";
export const blobsIn = (folder: string): Blobs => createBlobs(join(folder, "blobs"));

/** The process that a working folder of this name belongs to. */
export const pidOf = (name: string): number | undefined => Number(/^working-(\d+)-/.exec(name)?.[1]) || undefined;

export function isAlive(pid: number): boolean {
	try {
		return process.kill(pid, 0);
	} catch (error) {
		return (error as NodeJS.ErrnoException).code === "EPERM";
	}
}

function createWorking(folder: string, surroundings: Surroundings): Working {
	const blobs = blobsIn(folder);
	const watchers = new Map<string, Watcher>();
	let made = 0;
	const watcherNeeds = (): WatcherNeeds => ({
		...surroundings,
		blobs,
		folder: join(folder, `${WATCHER_PREFIX}${++made}`),
	});
	const watcherOf = (root: string): Watcher => cached(watchers, root, () => createWatcher(watcherNeeds(), { root }));
	return { folder, blobs, watchers, watcherOf, watcherNeeds };
}

export function createWorkingFolder(folders: Folders, surroundings: Surroundings, home: () => string): WorkingFolder {
	let current: Working | undefined;
	let users = 0;

	async function drop(): Promise<void> {
		const folder = users === 0 ? current?.folder : undefined;
		if (!folder) return;
		current = undefined;
		await remove(folder);
	}

	function use(): ReturnType<WorkingFolder["use"]> {
		const name = `working-${process.pid}-${randomUUID().slice(0, 8)}`;
		current ??= createWorking(join(folders.conversations, folders.name, name), surroundings);
		const working = current;
		const mark = join(working.folder, IN_USE_FILE);
		users += 1;
		// A disk that refuses is reported with the changes that could not be saved.
		attempt(() => {
			folders.own();
			mkdirSync(working.folder, { recursive: true, mode: 0o700 });
			writeFileSync(mark, home());
		});
		function release(): void {
			users -= 1;
			if (users === 0) attempt(() => rmSync(mark));
			const hasFailed = [...working.watchers.values()].some((watcher) => watcher.state().hasFailed);
			if (hasFailed || working.blobs.bytesWritten() > WORKING_BYTES) drop();
		}
		return { working, release };
	}

	return { use, current: () => current, drop };
}
