import type { Run } from "../runs/run.ts";
import { DELEGATE } from "../tools/tool.ts";
import type { AssistantReply, SessionMessage } from "./messages.ts";
import { textOf, toolCallCount } from "./messages.ts";

export const RUN_ENTRY = "orchestrator-run";
export const RESULT_MESSAGE = "orchestrator-result";

/** An entry of one of pi's session files, as far as it matters here. */
export interface StoredEntry {
	readonly type: string;
	readonly customType?: string;
	readonly data?: unknown;
	readonly details?: unknown;
	readonly message?: SessionMessage;
}

/** The run records, and the details of results, among a session's entries. */
export const storedIn = (entries: readonly StoredEntry[]): unknown[] =>
	entries.flatMap(({ type, customType, data, details, message }): unknown[] => {
		if (type === "custom") return customType === RUN_ENTRY ? [data] : [];
		if (type === "custom_message") return customType === RESULT_MESSAGE ? [details] : [];
		return message?.role === "toolResult" && message.toolName === DELEGATE ? [message.details] : [];
	});

/** What the transcript of a run that was cut off still shows. It may begin with the context of an earlier run. */
export function recoveredFrom(
	transcript: readonly (StoredEntry & { readonly at: number })[],
	{ startedAt }: Run,
): Partial<Run> {
	const own = transcript.filter(({ at }) => at >= (startedAt ?? 0));
	const replies = own.flatMap(({ message }) => (message?.role === "assistant" ? message : []));
	const total = (amountOf: (reply: AssistantReply) => number): number =>
		replies.reduce((sum, reply) => sum + amountOf(reply), 0);
	return {
		answer: replies.map(({ content }) => textOf(content)).findLast(Boolean) ?? "",
		toolCalls: total(({ content }) => toolCallCount(content)),
		tokens: total(({ usage }) => usage.totalTokens),
		cost: total(({ usage }) => usage.cost.total),
		endedAt: own.at(-1)?.at ?? startedAt,
	};
}

/** Marks the copy of a worker's tool result in the conversation. The entry after it hides it from the model. */
export const OF_WORKER = "ofWorker";

/** /tree, /fork or a crash can end a branch between those two, and providers refuse a result that has no call. */
export function exposedResults(
	branch: readonly {
		readonly id: string;
		readonly message?: object;
		readonly targetId?: string;
		readonly type: string;
	}[],
): string[] {
	const edited = new Set(branch.filter(({ type }) => type === "context_edit").map(({ targetId }) => targetId));
	return branch.filter(({ id, message = {} }) => OF_WORKER in message && !edited.has(id)).map(({ id }) => id);
}
