import { stringArgument } from "../../tools/call-facts.ts";
import { mayKeepState, roleOf } from "../../tools/roles.ts";
import { namesOf, type Tool } from "../../tools/tool.ts";

/** An entry of a session, as far as it matters here. */
export interface ConversationEntry {
	readonly type: string;
	readonly message?: { readonly role: string; readonly toolName?: string };
}

const isResultOf = ({ message }: ConversationEntry, isTool: (name: string) => boolean): boolean =>
	message?.toolName !== undefined && isTool(message.toolName);

/**
 * A run's conversation as hooks and tools find it. The main conversation comes first, since that is where guards keep
 * their modes and approvals. The orchestrator's reads are left out: a read cache must not take them for the worker's.
 */
export function joinedEntries<Item extends ConversationEntry>(
	main: readonly Item[],
	own: readonly Item[],
	granted: readonly Tool[],
): Item[] {
	// The results of these tools are copied to the main conversation, where they stand in the order of all runs.
	const copied = new Set(namesOf(granted.filter(mayKeepState)));
	return [
		...main.filter((entry) => !isResultOf(entry, (name) => roleOf({ name }) === "read")),
		...own.filter((entry) => !isResultOf(entry, (name) => copied.has(name))),
	];
}

/**
 * Whether a call gets the main conversation's session id. A todo list that is kept by that id is the user's one list,
 * whoever adds to it. A tool that only reads, or that takes a path, may have a read cache and needs the run's id.
 */
export const sharesMainState = (tool: Tool, input: unknown): boolean =>
	mayKeepState(tool) && !tool.readOnly && stringArgument(input, "path") === undefined;

/** The parts of a context that are the user's, whichever run it serves. */
export const isUsersPart = (key: string): boolean => ["ui", "mode", "hasUI", "cwd", "scopedModels"].includes(key);
