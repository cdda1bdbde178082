import { existsSync, lstatSync, writeFileSync } from "node:fs";
import { copyFile } from "node:fs/promises";
import { basename, dirname, join, relative } from "node:path";
import {
	COPY_TEXT,
	leftWhole,
	patchesNotice,
	type SavedWork,
	splitWork,
} from "../../../core/changes/copies/held-work.ts";
import { containedName } from "../../../core/changes/real-paths.ts";
import { type Checkpoint, checkpointNameIn } from "../../../core/changes/store/checkpoint.ts";
import {
	IN_USE_FILE,
	keysMarked,
	OWNER_FILE,
	temporaryAround,
	unappliedName,
} from "../../../core/changes/store/names.ts";
import { canBeShown } from "../../../core/changes/undo/undo-text.ts";
import { attempt } from "../../attempt.ts";
import { notify } from "../../pi/parent.ts";
import { type Context, conversationIn } from "../context.ts";
import { isWriterAlive, recoverConversation, tryClaim } from "../recover-crashes.ts";
import {
	atExit,
	dropUnsaved,
	foldersAt,
	hashOfPath,
	makePrivate,
	namesIn,
	remove,
	sayLast,
	textIn,
	unsavedFileOf,
} from "../store/folders.ts";
import { ownerOf } from "../store/session-files.ts";
import { blobsIn, workingFoldersIn } from "../store/working-folder.ts";
import { writePatch } from "../undo/compare.ts";
import { put } from "../undo/restore.ts";
import type { Blobs } from "../watch/blobs.ts";

function warn({ parent: { ctx } }: Context, notice: string): void {
	// The TUI may have stopped, or be about to be cleared for another conversation.
	if (ctx.mode === "tui") atExit(notice, () => sayLast(notice));
	notify(ctx, notice, "warning");
}

/** Writes one run's work under names that begin with `name`. A file whose old version is not saved is left whole. */
async function saveWork({ steps, changes, project }: Checkpoint, blobs: Blobs, name: string): Promise<SavedWork> {
	const root = changes?.watched ?? project;
	const { work } = splitWork(steps);
	const files = [`${name}.patch`];
	await writePatch(blobs, work.filter(canBeShown), root, `${name}.patch`);
	for (const { path, after } of leftWhole(work)) {
		const file = join(`${name}.files`, containedName(relative(root, path)));
		put(blobs, file, { id: after.id, mode: after.mode });
		files.push(file);
	}
	const bundle = changes?.copy?.bundle;
	if (!bundle) return { project, files };
	await copyFile(bundle, join(dirname(name), basename(bundle)));
	return { project, files: [...files, join(dirname(name), basename(bundle))] };
}

/** A conversation that is not saved cannot be resumed, so its held work is left as patches, with any bundles of commits. */
export async function saveUnapplied(context: Context, wasCutOff = false): Promise<void> {
	const { checkpoints, folders } = context;
	const keys = keysMarked(checkpoints.list(folders.name, "held"), "held");
	if (keys.length === 0) return;
	const folder = join(folders.unapplied, unappliedName(hashOfPath(folders.own())));
	const blobs = blobsIn(folders.own());
	makePrivate(folder);
	const saved: SavedWork[] = [];
	for (const key of keys) {
		saved.push(await saveWork(await checkpoints.load(key, blobs), blobs, join(folder, checkpointNameIn(key))));
	}
	warn(context, patchesNotice(saved, wasCutOff));
	for (const key of keys) checkpoints.unmark(key, "held");
}

/** Lets a later start find the work of a conversation that is not saved, should this process be killed. */
export function noteUnsaved({ parent, folders }: Context): void {
	if (parent.session.sessionFile) return;
	attempt(() => {
		makePrivate(folders.unsaved, folders.unsaved);
		writeFileSync(unsavedFileOf(folders, folders.own()), folders.own(), { flag: "wx" });
	});
}

/** Resolves to whether all of its work is left as patches. */
async function saveAfterCrash(context: Context, folder: string): Promise<boolean> {
	await recoverConversation(context, folder);
	const crashed = { ...context, ...conversationIn(foldersAt(context.folders, folder), context.home) };
	await saveUnapplied(crashed, true);
	if (workingFoldersIn(folder).some((working) => existsSync(join(working.folder, IN_USE_FILE)))) return false;
	await dropUnsaved(crashed.folders);
	return true;
}

/** Does for the unsaved conversations of killed processes what their end would have done. */
export async function saveCutOff(context: Context): Promise<void> {
	const { unsaved } = context.folders;
	for (const name of namesIn(unsaved).filter((name) => name !== ".gitignore")) {
		const folder = textIn(join(unsaved, name));
		// It is being written, or has just been removed.
		if (!folder) continue;
		const top = temporaryAround(folder) ?? folder;
		// Once the temporary files have been cleared, another user could make a folder of that name.
		const owner = attempt(() => lstatSync(top).uid) === lstatSync(unsaved).uid && ownerOf(folder);
		if (!owner) await remove(join(unsaved, name));
		if (!owner || isWriterAlive(join(folder, OWNER_FILE), owner.pid) || tryClaim(folder) !== "claimed") continue;
		if (!(await saveAfterCrash(context, folder).catch(() => false))) warn(context, COPY_TEXT.storedAfterCrash(top));
	}
}
