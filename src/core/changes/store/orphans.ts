import type { Owner, SessionHeader } from "./formats.ts";

/** A folder whose conversation's file is missing, and the text by which another conversation would refer to it. */
export interface Orphan {
	readonly folder: string;
	readonly sessionId: string;
	readonly reference: string;
}

export interface WorkingFacts {
	readonly folder: string;
	/** Of the process that made it. */
	readonly isAlive: boolean;
	readonly isInUse: boolean;
}

/** What was found in a conversation's folder. */
export interface ConversationFacts {
	readonly folder: string;
	readonly name: string;
	readonly owner: Owner;
	readonly isOwnerAlive: boolean;
	/** Its session file is there. One that is not saved has a file only while it may hold work to leave as patches. */
	readonly hasItsFile: boolean;
	readonly working: readonly WorkingFacts[];
}

/** What ended processes have left, but for the snapshots of runs that are yet to be recovered. */
export const deadWorkingFolders = (conversations: readonly ConversationFacts[]): string[] =>
	conversations
		.flatMap(({ working }) => working)
		.filter(({ isAlive, isInUse }) => !isAlive && !isInUse)
		.map(({ folder }) => folder);

const isNeeded = ({ owner, isOwnerAlive, hasItsFile, working }: ConversationFacts): boolean =>
	hasItsFile || working.some(({ isAlive }) => isAlive) || (!owner.sessionFile && isOwnerAlive);

export const orphanedConversations = (conversations: readonly ConversationFacts[]): Orphan[] =>
	conversations
		.filter((conversation) => !isNeeded(conversation))
		.map(({ folder, name, owner }) => ({ folder, sessionId: owner.sessionId, reference: name }));

/** The ids that none of these session files is named for. */
export function idsWithoutFile(sessionIds: readonly string[], fileNames: readonly string[]): string[] {
	const names = fileNames.join("/");
	return sessionIds.filter((id) => !names.includes(`_${id}.jsonl`));
}

/** A folder beside the session files is ours only if it has a transcript. */
export const orphanedTranscripts = (folder: string, sessionId: string, names: readonly string[]): Orphan[] =>
	names.some((name) => /^\d+_.*\.jsonl$/.test(name)) ? [{ folder, sessionId, reference: sessionId }] : [];

/** The open conversation's own data looks orphaned if its file was moved, perhaps to where other starts do not search. */
export const splitOwn = (orphans: readonly Orphan[], sessionId: string): { own: Orphan[]; others: Orphan[] } => ({
	own: orphans.filter((orphan) => orphan.sessionId === sessionId),
	others: orphans.filter((orphan) => orphan.sessionId !== sessionId),
});

/** Whether a session file uses an orphan. Its own conversation under another name does, and a fork may. */
export function useOf(orphan: Orphan, header: SessionHeader | undefined): "yes" | "no" | "if it refers to it" {
	if (header?.id === orphan.sessionId) return "yes";
	return header?.parentSession ? "if it refers to it" : "no";
}
