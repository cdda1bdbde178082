import { existsSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { NOTHING_ELSE_KNOWN } from "../../core/changes/copies/copy-run.ts";
import { isOnlyInCopy } from "../../core/changes/run-changes.ts";
import { IN_USE_FILE, RECOVERING_FILE, WATCHER_PREFIX } from "../../core/changes/store/names.ts";
import { cutOffRuns, isStillThere, keysToRecover, recordCompleted } from "../../core/changes/store/recovery.ts";
import { CAVEATS } from "../../core/changes/summarize.ts";
import type { Changes } from "../../core/changes/summary.ts";
import { lacksItsChanges } from "../../core/changes/undo/choice.ts";
import { attempt } from "../attempt.ts";
import { type Context, conversationIn, perform } from "./context.ts";
import { workIn } from "./copies/work.ts";
import { foldersAt, namesIn, remove, textIn } from "./store/folders.ts";
import { forkedFrom } from "./store/session-files.ts";
import { blobsIn, isAlive, workingFoldersIn } from "./store/working-folder.ts";
import { storeChanges } from "./store-changes.ts";
import { reviveWatcher } from "./watch/watcher.ts";

const LONGEST_RECOVERY_MS = 60_000;
const POLL_MS = 50;

/** Stores the changes of the runs that were at work in a working folder when its process died. */
async function recoverFolder(context: Context, folder: string): Promise<void> {
	const blobs = blobsIn(folder);
	const revived = namesIn(folder)
		.filter((name) => name.startsWith(WATCHER_PREFIX))
		.flatMap((name) => reviveWatcher({ ...context.surroundings, blobs, folder: join(folder, name) }) ?? [])
		.map((watcher) => ({ watcher, original: watcher.subject().original, accounts: watcher.state().accounts }));
	for (const { watcher, accounts } of revived) if (accounts.size > 0) await watcher.endCutOff();
	const stored: Changes[] = [];
	for (const { header, project, copy } of cutOffRuns(revived)) {
		const observed = { header, watcher: project, caveats: [CAVEATS.cutOff], elsewhere: [] };
		const left = copy && { watcher: copy, ...workIn(blobs, copy, header), ...NOTHING_ELSE_KNOWN };
		stored.push(await storeChanges(context, blobs, observed, left));
	}
	if (stored.some(isOnlyInCopy)) return;
	// This goes first, so that nobody recovers a folder that is half removed.
	rmSync(join(folder, IN_USE_FILE));
	await remove(folder);
}

export function isWriterAlive(file: string, pid: number): boolean {
	const writer = { pid, isTaken: isAlive(pid), wroteAt: attempt(() => statSync(file).mtimeMs) ?? 0 };
	return isStillThere(writer, { pid: process.pid, startedAt: performance.timeOrigin });
}

/** Takes a folder for this process to recover. */
export function tryClaim(folder: string): "claimed" | "taken" | "failed" {
	const file = join(folder, RECOVERING_FILE);
	const pid = Number(textIn(file));
	if (pid && !isWriterAlive(file, pid)) rmSync(file, { force: true });
	try {
		writeFileSync(file, String(process.pid), { flag: "wx" });
		return "claimed";
	} catch (error) {
		return (error as NodeJS.ErrnoException).code === "EEXIST" ? "taken" : "failed";
	}
}

/** A conversation and its fork may start together. One recovers the folder, and the other waits until it is gone. */
async function claim(folder: string): Promise<boolean> {
	const deadline = Date.now() + LONGEST_RECOVERY_MS;
	while (existsSync(join(folder, IN_USE_FILE)) && Date.now() < deadline) {
		const answer = tryClaim(folder);
		if (answer !== "taken") return answer === "claimed";
		await sleep(POLL_MS);
	}
	return false;
}

/** The changes are stored as the conversation that crashed would have stored them, so that it and its forks find them. */
export async function recoverConversation(context: Context, conversation: string): Promise<void> {
	const { folders, workingFolder } = context;
	for (const { folder, pid } of workingFoldersIn(conversation)) {
		if (folder === workingFolder.current()?.folder) continue;
		const isFromBeforeReload = conversation === join(folders.conversations, folders.name) && pid === process.pid;
		const isLeft = isFromBeforeReload || !isWriterAlive(join(folder, IN_USE_FILE), pid);
		if (!isLeft || !(await claim(folder))) continue;
		const home = textIn(join(folder, IN_USE_FILE)) || context.home();
		const crashed = { ...context, ...conversationIn(foldersAt(folders, conversation), () => home) };
		await recoverFolder(crashed, folder).finally(() => rmSync(join(folder, RECOVERING_FILE), { force: true }));
	}
}

/** Gives the runs whose records were cut off the changes that are stored for them. */
export async function completeRecords(context: Context): Promise<void> {
	const { parent, runs, folders, checkpoints } = context;
	const conversations = [folders.name, ...(await forkedFrom(parent))];
	for (const run of runs.state().ended.filter(lacksItsChanges)) {
		const key = keysToRecover(run, conversations).find(checkpoints.exists);
		if (key) await perform(context, recordCompleted(run, (await checkpoints.read(key)).changes));
	}
}

/** Recovers what this conversation, and those that it was forked from, left in a crash. */
export async function recoverCrashes(context: Context): Promise<void> {
	const { conversations, name } = context.folders;
	for (const each of [name, ...(await forkedFrom(context.parent))])
		await recoverConversation(context, join(conversations, each));
	await completeRecords(context);
}
