import { existsSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isOnlyInCopy } from "../../core/changes/run-changes.ts";
import { checkpointName } from "../../core/changes/store/checkpoint.ts";
import { CAVEATS, withOwnSubjects } from "../../core/changes/summarize.ts";
import { lacksItsChanges } from "../../core/changes/undo/choice.ts";
import { attempt } from "../attempt.ts";
import type { Context } from "./context.ts";
import { workIn } from "./copies/work.ts";
import { createCheckpoints } from "./store/checkpoints.ts";
import { namesIn, remove } from "./store/folders.ts";
import { forkedFrom, textIn } from "./store/session-files.ts";
import { blobsIn, IN_USE_FILE, isAlive, pidOf, type Surroundings, WATCHER_PREFIX } from "./store/working-folder.ts";
import { storeChanges } from "./store-changes.ts";
import { topFolderOf } from "./watch/repository.ts";
import { reviveWatcher } from "./watch/watcher.ts";

/** Holds the id of the process that is recovering a working folder. */
const RECOVERING_FILE = "recovering";
const LONGEST_RECOVERY_MS = 60_000;
const POLL_MS = 50;

/** Stores the changes of the runs that were at work in a working folder when its process died. */
async function recoverFolder(context: Context, folder: string, surroundings: Surroundings): Promise<void> {
	const blobs = blobsIn(folder);
	const watchers = namesIn(folder)
		.filter((name) => name.startsWith(WATCHER_PREFIX))
		.flatMap((name) => reviveWatcher({ ...surroundings, blobs, folder: join(folder, name) }) ?? [])
		.filter((watcher) => watcher.state().accounts.size > 0);
	for (const watcher of watchers) await watcher.endCutOff();
	let isAllStored = true;
	for (const watcher of watchers.filter(({ subject }) => !subject().original)) {
		for (const { header } of watcher.state().accounts.values()) {
			const inCopy = watchers.find(({ subject, state }) => subject().original && state().accounts.has(header.id));
			const copy = inCopy && {
				watcher: inCopy,
				...workIn(blobs, inCopy, header),
				conflicts: [],
				missing: [],
				unwatched: [],
				behindLinks: [],
			};
			const observed = { header, watcher, caveats: [CAVEATS.cutOff], elsewhere: [] };
			const changes = await storeChanges(context, blobs, observed, copy);
			if (isOnlyInCopy(changes)) isAllStored = false;
		}
	}
	if (!isAllStored) return;
	// This goes first, so that nobody recovers a folder that is half removed.
	rmSync(join(folder, IN_USE_FILE));
	await remove(folder);
}

/** In a container, each start may get the same process id. */
const isWriterAlive = (file: string, pid: number): boolean =>
	pid === process.pid ? (attempt(() => statSync(file).mtimeMs) ?? 0) >= performance.timeOrigin : isAlive(pid);

/** A conversation and its fork may start together. One recovers the folder, and the other waits until it is gone. */
async function claim(folder: string): Promise<boolean> {
	const file = join(folder, RECOVERING_FILE);
	const deadline = Date.now() + LONGEST_RECOVERY_MS;
	while (existsSync(join(folder, IN_USE_FILE)) && Date.now() < deadline) {
		const pid = Number(textIn(file));
		if (pid && !isWriterAlive(file, pid)) rmSync(file, { force: true });
		try {
			writeFileSync(file, String(process.pid), { flag: "wx" });
			return true;
		} catch (error) {
			if ((error as NodeJS.ErrnoException).code !== "EEXIST") return false;
		}
		await sleep(POLL_MS);
	}
	return false;
}

/** The changes are stored as the conversation that crashed would have stored them, so that it and its forks find them. */
function asCrashed(context: Context, name: string, folder: string): Context {
	const home = textIn(join(folder, IN_USE_FILE)) || context.home();
	const folders = { ...context.folders, name, own: () => join(context.folders.conversations, name) };
	return {
		...context,
		folders,
		checkpoints: createCheckpoints(folders),
		project: () => topFolderOf(home),
		nameOf: (path) => relative(home, path) || ".",
	};
}

/** Recovers what this conversation, and those that it was forked from, left in a crash. */
export async function recoverCrashes(context: Context, surroundings: Surroundings): Promise<void> {
	const { folders, workingFolder } = context;
	for (const conversation of [folders.name, ...(await forkedFrom(context.parent))]) {
		for (const name of namesIn(join(folders.conversations, conversation))) {
			const folder = join(folders.conversations, conversation, name);
			const pid = pidOf(name);
			if (pid === undefined || folder === workingFolder.current()?.folder) continue;
			const isFromBeforeReload = conversation === folders.name && pid === process.pid;
			const isLeft = isFromBeforeReload || !isWriterAlive(join(folder, IN_USE_FILE), pid);
			if (!isLeft || !(await claim(folder))) continue;
			await recoverFolder(asCrashed(context, conversation, folder), folder, surroundings).finally(() =>
				rmSync(join(folder, RECOVERING_FILE), { force: true }),
			);
		}
	}
}

/** Gives the runs whose records were cut off the changes that are stored for them. */
export async function completeRecords({ parent, runs, folders, checkpoints }: Context): Promise<void> {
	const conversations = [folders.name, ...(await forkedFrom(parent))];
	for (const run of runs.state().ended.filter(lacksItsChanges)) {
		const keys = (["held", "run"] as const).flatMap((kind) =>
			conversations.map((name) => `${name}/${checkpointName(kind, run)}`),
		);
		const key = keys.find(checkpoints.exists);
		const changes = key && (await checkpoints.read(key)).changes;
		if (changes) runs.send({ type: "revised", id: run.id, revision: { changes: withOwnSubjects(changes, []) } });
	}
}
