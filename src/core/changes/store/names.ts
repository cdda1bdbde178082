/** In a conversation's folder: which conversation it belongs to. */
export const OWNER_FILE = "owner.json";
/** Names the session file that still uses a folder whose own is missing, so that no later start has to search again. */
export const USED_BY_FILE = "used-by";
/** In a working folder while runs are at work, so that a crash leaves it to be recovered. Holds the folder that pi ran in. */
export const IN_USE_FILE = "in-use";
/** Holds the id of the process that is recovering a folder. */
export const RECOVERING_FILE = "recovering";
export const WATCHER_PREFIX = "watch-";

/**
 * The small files that a checkpoint's folder may have. `forked` is on an undo that was made for a fork. `kept-for` is on
 * held work that one conversation has let go of, and names the session file of another that holds it.
 */
export const MARKS = ["held", "kept-for", "discarded", "finished", "redone", "forked"] as const;
export type Mark = (typeof MARKS)[number];

/** A checkpoint that is stored whole. */
export interface Listed {
	readonly key: string;
	readonly marks: readonly Mark[];
}

/** The keys of those that have all of these marks. */
export const keysMarked = (listed: readonly Listed[], ...wanted: Mark[]): string[] =>
	listed.filter(({ marks }) => wanted.every((mark) => marks.includes(mark))).map(({ key }) => key);

export const workingName = (pid: number, unique: string): string => `working-${pid}-${unique.slice(0, 8)}`;

/** The process that a working folder of this name belongs to. */
export function pidOf(name: string): number | undefined {
	const pid = /^working-(\d+)-/.exec(name)?.[1];
	return pid === undefined ? undefined : Number(pid);
}

export const temporaryName = (unique: string): string => `pi-orchestrator-${unique}`;

/** The folder name of a conversation that has no session file. It is alone in a temporary folder, and nowhere else. */
export const unsavedName = (sessionId: string, isTemporary: boolean): string =>
	isTemporary ? "unsaved" : `unsaved-${sessionId}`;

/** The temporary folder that such a conversation's folder lies in, if it lies in one. */
export const temporaryAround = (conversation: string): string | undefined =>
	/^(.*pi-orchestrator-[\da-f-]{36})[\\/]conversations[\\/]unsaved$/s.exec(conversation)?.[1];

export const unappliedName = (hash: string): string => `conversation-${hash.slice(0, 8)}`;
