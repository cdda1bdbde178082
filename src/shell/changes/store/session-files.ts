import { createReadStream, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import {
	decoded,
	linesHold,
	mayRecord,
	Owner,
	type RunIdentity,
	recordText,
	SessionHeader,
} from "../../../core/changes/store/formats.ts";
import { OWNER_FILE, USED_BY_FILE } from "../../../core/changes/store/names.ts";
import { attempt } from "../../attempt.ts";
import { inSlices } from "../../event-loop.ts";
import { jsonLines } from "../../json-lines.ts";
import { realPath } from "../../paths.ts";
import { agentDirOf } from "../../pi/internals.ts";
import type { Parent } from "../../pi/parent.ts";
import { type Folders, hashOfPath, namesIn, textIn } from "./folders.ts";

export const ownerOf = (conversation: string): Owner | undefined =>
	decoded(textIn(join(conversation, OWNER_FILE)), Owner);

export const linesOf = (file: string): AsyncGenerator<string> => jsonLines(createReadStream(file));

export async function headerOf(file: string): Promise<SessionHeader | undefined> {
	for await (const line of linesOf(file)) return decoded(line, SessionHeader);
	return undefined;
}

/** The folders in which pi keeps session files, and those in which a conversation of ours has had one. */
export async function sessionDirsOf(parent: Parent, { conversations }: Folders): Promise<Set<string>> {
	const sessions = join(agentDirOf(parent), "sessions");
	const ofProjects = namesIn(sessions).map((name) => join(sessions, name));
	const folders = new Set([parent.session.sessionManager.getSessionDir(), ...ofProjects]);
	await inSlices(namesIn(conversations), (name) => {
		const users = [ownerOf(join(conversations, name))?.sessionFile, textIn(join(conversations, name, USED_BY_FILE))];
		for (const file of users) if (file) folders.add(dirname(file));
	});
	return folders;
}

export const sessionFilesIn = (folders: Iterable<string>): string[] =>
	[...folders].flatMap((folder) =>
		namesIn(folder).flatMap((name) => (name.endsWith(".jsonl") ? resolve(folder, name) : [])),
	);

/** The folder names of the conversations that this one was forked from, the nearest first. */
export async function forkedFrom({ session }: Parent): Promise<string[]> {
	const files = new Set<string>();
	let file = session.sessionManager.getHeader()?.parentSession;
	while (file && !files.has(file)) {
		files.add(file);
		file = (await headerOf(file).catch(() => undefined))?.parentSession;
	}
	return [...files].map(hashOfPath);
}

async function holds(file: string, run: RunIdentity): Promise<boolean> {
	const lines: string[] = [];
	for await (const line of linesOf(file)) if (line.includes(recordText(run))) lines.push(line);
	return linesHold(lines, run);
}

/** A session file in these folders that holds a run's work, but for `except`. One that cannot be read may do so. */
export async function holderIn(
	folders: Iterable<string>,
	run: RunIdentity,
	except?: string,
): Promise<string | undefined> {
	const passedOver = except && realPath(resolve(except));
	let holder: string | undefined;
	await inSlices(sessionFilesIn(folders), async (file) => {
		if (holder || !mayRecord(attempt(() => statSync(file).mtimeMs) ?? 0, run) || realPath(file) === passedOver) return;
		if (await holds(file, run).catch(() => true)) holder = file;
	});
	return holder;
}
