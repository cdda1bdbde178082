import { createHash, randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync, writeSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { COPY_TEXT } from "../../../core/changes/copies/held-work.ts";
import { OWNER_FILE, temporaryAround, temporaryName, unsavedName } from "../../../core/changes/store/names.ts";
import { plain } from "../../../core/text.ts";
import { attempt } from "../../attempt.ts";
import { realPath } from "../../paths.ts";
import { agentDirOf } from "../../pi/internals.ts";
import type { Parent } from "../../pi/parent.ts";

/** Where data is kept: a folder for each conversation under `conversations`. */
export interface Folders {
	readonly conversations: string;
	/** The name of this conversation's folder, and of the folder of the one that it was forked from. */
	readonly name: string;
	readonly parentName?: string;
	/** Where the first format kept its runs. */
	readonly firstFormat: string;
	/** Has a file for each conversation that is not saved and may hold work, with the path of its folder. */
	readonly unsaved: string;
	/** Where such a conversation leaves its held work. */
	readonly unapplied: string;
	/** This conversation's folder, made on demand. Throws if it cannot be. */
	readonly own: () => string;
}

export const namesIn = (folder: string): string[] => attempt(() => readdirSync(folder)) ?? [];

export const textIn = (file: string): string => attempt(() => readFileSync(file, "utf8")) ?? "";

export const remove = (path: string): Promise<void> => rm(path, { recursive: true, force: true }).catch(() => {});

export const hashOfPath = (path: string): string =>
	createHash("sha256")
		.update(realPath(resolve(path)))
		.digest("hex")
		.slice(0, 20);

/** Makes a folder that only the user can read. pi's folder may lie in a repository, so git is told to pass it over. */
export function makePrivate(folder: string, ignoredIn = dirname(folder)): void {
	mkdirSync(folder, { recursive: true, mode: 0o700 });
	writeFileSync(join(ignoredIn, ".gitignore"), "*\n");
}

/** One listener serves all conversations, since Node warns of more than ten. */
const exitTasks: Map<string, () => void> = new Map();

function runExitTasks(): void {
	for (const task of exitTasks.values()) attempt(task);
}

export function atExit(name: string, task: () => void): void {
	if (!process.listeners("exit").includes(runExitTasks)) process.once("exit", runExitTasks);
	exitTasks.set(name, task);
}

export const sayLast = (text: string): unknown => writeSync(2, `${plain(text)}\n`);

const holdsWork = (conversation: string): boolean =>
	namesIn(join(conversation, "checkpoints")).some((name) =>
		existsSync(join(conversation, "checkpoints", name, "held")),
	);

export const unsavedFileOf = ({ unsaved }: Folders, conversation: string): string =>
	join(unsaved, hashOfPath(conversation));

/** Forgets a conversation that is not saved and removes its temporary folder, unless it still holds work. */
export async function dropUnsaved(folders: Folders): Promise<void> {
	const folder = join(folders.conversations, folders.name);
	if (holdsWork(folder)) return;
	const temporary = temporaryAround(folder);
	if (temporary) await remove(temporary);
	await remove(unsavedFileOf(folders, folder));
	exitTasks.delete(folder);
}

/** The folders as the conversation that has this one sees them. */
export const foldersAt = (folders: Folders, conversation: string): Folders => ({
	...folders,
	conversations: dirname(conversation),
	name: basename(conversation),
	own: () => conversation,
});

/** This outlives /reload and /fork, which load the extension again but keep the session manager. */
const TEMPORARY: unique symbol = Symbol.for("pi-orchestrator.temporary-path");

function temporaryOf(holder: object & { [TEMPORARY]?: string }): string {
	holder[TEMPORARY] ??= join(tmpdir(), temporaryName(randomUUID()));
	return holder[TEMPORARY];
}

export function foldersOf(parent: Parent, undoDir: string | undefined): Folders {
	const { sessionManager, sessionFile, sessionId } = parent.session;
	const isTemporary = !sessionFile && !undoDir;
	const lasting = resolve(undoDir ?? join(agentDirOf(parent), "orchestrator"));
	const base = realPath(isTemporary ? resolve(temporaryOf(sessionManager)) : lasting);
	const conversations = join(base, "conversations");
	const name = sessionFile ? hashOfPath(sessionFile) : unsavedName(sessionId, isTemporary);
	const folder = join(conversations, name);
	const forkedFrom = sessionManager.getHeader()?.parentSession;

	function own(): string {
		if (existsSync(join(folder, OWNER_FILE))) return folder;
		makePrivate(folder);
		const owner = { sessionFile: sessionFile && resolve(sessionFile), sessionId, pid: process.pid };
		writeFileSync(join(folder, OWNER_FILE), JSON.stringify(owner));
		// An SDK host may never say that the conversation has ended.
		if (isTemporary) atExit(folder, dropAtExit(base, folder));
		return folder;
	}

	return {
		conversations,
		name,
		parentName: forkedFrom && hashOfPath(forkedFrom),
		firstFormat: undoDir ?? join(base, "undo"),
		unsaved: join(lasting, "unsaved"),
		unapplied: join(lasting, "unapplied"),
		own,
	};
}

/** It is made apart from `foldersOf`, so that it keeps no session alive. */
const dropAtExit = (temporary: string, folder: string) => (): unknown =>
	holdsWork(folder) ? sayLast(COPY_TEXT.leftAsStored(temporary)) : rmSync(temporary, { recursive: true, force: true });
