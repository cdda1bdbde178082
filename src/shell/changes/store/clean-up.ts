import { existsSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { IN_USE_FILE, USED_BY_FILE } from "../../../core/changes/store/names.ts";
import type { ConversationFacts, Orphan } from "../../../core/changes/store/orphans.ts";
import {
	deadWorkingFolders,
	idsWithoutFile,
	orphanedConversations,
	orphanedTranscripts,
	splitOwn,
	useOf,
} from "../../../core/changes/store/orphans.ts";
import { inSlices } from "../../event-loop.ts";
import { type Folders, namesIn, remove, textIn, unsavedFileOf } from "./folders.ts";
import { headerOf, linesOf, ownerOf, sessionFilesIn } from "./session-files.ts";
import { isAlive, workingFoldersIn } from "./working-folder.ts";

/** Whether an entry after a session file's header has this text in it. */
async function refersTo(file: string, text: string): Promise<boolean> {
	let isHeader = true;
	for await (const line of linesOf(file)) {
		if (!isHeader && line.includes(text)) return true;
		isHeader = false;
	}
	return false;
}

function factsOf(folders: Folders, name: string): ConversationFacts[] {
	const folder = join(folders.conversations, name);
	const owner = ownerOf(folder);
	if (!owner) return [];
	const working = workingFoldersIn(folder).map(({ folder, pid }) => ({
		folder,
		isAlive: isAlive(pid),
		isInUse: existsSync(join(folder, IN_USE_FILE)),
	}));
	const hasItsFile = existsSync(owner.sessionFile ?? unsavedFileOf(folders, folder));
	return [{ folder, name, owner, isOwnerAlive: isAlive(owner.pid), hasItsFile, working }];
}

function orphanedTranscriptsIn(sessionDir: string): Orphan[] {
	const ours = join(sessionDir, "orchestrator");
	if (!existsSync(ours)) return [];
	const ids = idsWithoutFile(namesIn(ours), namesIn(sessionDir));
	return ids.flatMap((id) => orphanedTranscripts(join(ours, id), id, namesIn(join(ours, id))));
}

/** Marks the orphans that a session file still uses, and gives the others. */
async function notUsedBy(file: string, orphans: readonly Orphan[]): Promise<Orphan[]> {
	const header = await headerOf(file);
	const unused: Orphan[] = [];
	for (const orphan of orphans) {
		const use = useOf(orphan, header);
		const isUsed = use === "if it refers to it" ? await refersTo(file, orphan.reference) : use === "yes";
		if (isUsed) writeFileSync(join(orphan.folder, USED_BY_FILE), file);
		else unused.push(orphan);
	}
	return unused;
}

/** Deletes the data of deleted conversations. `sessionDirs` are the folders known to hold session files. */
export async function cleanUp(
	folders: Folders,
	sessionDirs: ReadonlySet<string>,
	current: { readonly sessionId: string; readonly sessionFile: string },
): Promise<void> {
	const conversations: ConversationFacts[] = [];
	await inSlices(namesIn(folders.conversations), (name) => conversations.push(...factsOf(folders, name)));
	for (const folder of deadWorkingFolders(conversations)) await remove(folder);
	const candidates = orphanedConversations(conversations);
	await inSlices(sessionDirs, (sessionDir) => candidates.push(...orphanedTranscriptsIn(sessionDir)));
	const { own, others } = splitOwn(candidates, current.sessionId);
	for (const { folder } of own) writeFileSync(join(folder, USED_BY_FILE), resolve(current.sessionFile));
	let orphans = others.filter(({ folder }) => !existsSync(textIn(join(folder, USED_BY_FILE))));
	if (orphans.length === 0) return;
	// A file that cannot be read rejects, and then nothing is deleted.
	for (const file of sessionFilesIn(sessionDirs)) if (existsSync(file)) orphans = await notUsedBy(file, orphans);
	for (const { folder } of orphans) await remove(folder);
}
