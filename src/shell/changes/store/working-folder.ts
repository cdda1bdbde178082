import { randomUUID } from "node:crypto";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cached } from "../../../core/caches.ts";
import { EMPTY_POOL, type Pool, type PoolEvent, reducePool } from "../../../core/changes/copies/spares.ts";
import { IN_USE_FILE, pidOf, WATCHER_PREFIX, workingName } from "../../../core/changes/store/names.ts";
import { reduceWorkingUse, UNUSED, type WorkingEvent } from "../../../core/changes/store/working-use.ts";
import { attempt } from "../../attempt.ts";
import { createStateStore, type Store } from "../../store.ts";
import { type Blobs, createBlobs } from "../watch/blobs.ts";
import { createWatcher, type Watcher, type WatcherNeeds } from "../watch/watcher.ts";
import { type Folders, namesIn, remove } from "./folders.ts";

/** What one process keeps for its snapshots and private copies. Checkpoints do not depend on it. */
export interface Working {
	readonly folder: string;
	readonly blobs: Blobs;
	readonly watchers: ReadonlyMap<string, Watcher>;
	readonly watcherOf: (root: string) => Watcher;
	readonly pool: Pick<Store<Pool<Watcher>, PoolEvent<Watcher>, never>, "state" | "dispatch">;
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

export const blobsIn = (folder: string): Blobs => createBlobs(join(folder, "blobs"));

/** The working folders in a conversation's folder, each with the process that it belongs to. */
export const workingFoldersIn = (conversation: string): { folder: string; pid: number }[] =>
	namesIn(conversation).flatMap((name) => {
		const pid = pidOf(name);
		return pid ? { folder: join(conversation, name), pid } : [];
	});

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
	const pool = createStateStore<Pool<Watcher>, PoolEvent<Watcher>>(EMPTY_POOL, reducePool);
	return { folder, blobs, pool, watchers, watcherOf, watcherNeeds };
}

export function createWorkingFolder(folders: Folders, surroundings: Surroundings, home: () => string): WorkingFolder {
	const { state, dispatch } = createStateStore(UNUSED, reduceWorkingUse);
	const made = new Map<string, Working>();

	async function send(event: WorkingEvent): Promise<void> {
		const { folder } = state();
		dispatch(event);
		if (!folder || state().folder) return;
		made.delete(folder);
		await remove(folder);
	}

	function use(): ReturnType<WorkingFolder["use"]> {
		const folder = state().folder ?? join(folders.conversations, folders.name, workingName(process.pid, randomUUID()));
		const working = cached(made, folder, () => createWorking(folder, surroundings));
		dispatch({ type: "used", folder });
		// A disk that refuses is reported with the changes that could not be saved.
		attempt(() => {
			folders.own();
			mkdirSync(folder, { recursive: true, mode: 0o700 });
			writeFileSync(join(folder, IN_USE_FILE), home());
		});
		function release(): void {
			if (state().users === 1) attempt(() => rmSync(join(folder, IN_USE_FILE)));
			const hasFailed = [...working.watchers.values()].some((watcher) => watcher.state().hasFailed);
			send({ type: "released", hasFailed, bytes: working.blobs.bytesWritten() });
		}
		return { working, release };
	}

	return { use, current: () => made.get(state().folder ?? ""), drop: () => send({ type: "ended" }) };
}
