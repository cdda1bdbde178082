import type { StreamFn } from "@earendil-works/pi-agent-core";
import type { Api, AssistantMessage, AssistantMessageEvent, Model } from "@earendil-works/pi-ai";
import type { SessionEntry, SessionManager } from "@earendil-works/pi-coding-agent";
import { isLocalReply } from "../../../core/pi/orchestrator-messages.ts";
import { attempt } from "../../attempt.ts";
import { overriding } from "../../overriding.ts";
import type { Parent } from "../parent.ts";

/** An assistant message that no provider made. pi stores the extra field with it and sends it nowhere. */
export type LocalReply = AssistantMessage & { readonly answerOfRuns: readonly string[] };

/** A message of the model's that cost nothing. pi passes over zero usage when it measures the context. */
export function freeMessage(model: Model<Api>, content: AssistantMessage["content"]): AssistantMessage {
	const nothing = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
	return {
		role: "assistant",
		content,
		api: model.api,
		provider: model.provider,
		model: model.id,
		usage: { ...nothing, totalTokens: 0, cost: { ...nothing, total: 0 } },
		stopReason: "stop",
		timestamp: Date.now(),
	};
}

/** A provider's stream for a text that is there already. pi's loop uses only the iterator and `result`. */
export function replyStream(model: Model<Api>, text: string, answerOfRuns: readonly string[]): ReturnType<StreamFn> {
	const message: LocalReply = { ...freeMessage(model, [{ type: "text", text }]), answerOfRuns };
	const events: AssistantMessageEvent[] = [
		{ type: "start", partial: { ...message, content: [] } },
		{ type: "text_start", contentIndex: 0, partial: message },
		{ type: "text_delta", contentIndex: 0, delta: text, partial: message },
		{ type: "text_end", contentIndex: 0, content: text, partial: message },
		{ type: "done", reason: "stop", message },
	];
	const stream = {
		async *[Symbol.asyncIterator](): AsyncGenerator<AssistantMessageEvent> {
			yield* events;
		},
		result: async () => message,
	};
	return stream as unknown as ReturnType<StreamFn>;
}

type Warmer = { sessionManager?: SessionManager; readonly evaluate?: (run: object) => unknown };
const warmerOf = ({ session }: Parent): Warmer | undefined =>
	(session as unknown as { _cacheWarmer?: Warmer })._cacheWarmer;

/** A likeness of the warmer must price a refresh from the branch that it is given. */
export function cacheWarmerWorks(parent: Parent): boolean {
	const warmer = warmerOf(parent);
	if (!warmer?.sessionManager) return false;
	let hasAsked = false;
	function getBranch(): SessionEntry[] {
		hasAsked = true;
		return [];
	}
	const likeness: Warmer = Object.create(warmer, { sessionManager: { value: { getBranch } } });
	// The session may have no model yet, and then there is no price.
	attempt(() => likeness.evaluate?.({ model: parent.session.model, phase: "idle" }));
	return hasAsked;
}

/** pi prices a cache refresh by the last reply's usage, and would stop warming after a reply that has none. */
export function hideRepliesFromWarmer(parent: Parent): () => void {
	const warmer = warmerOf(parent);
	const manager = warmer?.sessionManager;
	if (!warmer || !manager) return () => {};
	const isReal = (entry: SessionEntry): boolean => entry.type !== "message" || !isLocalReply(entry.message);
	warmer.sessionManager = overriding(manager, { getBranch: () => manager.getBranch().filter(isReal) });
	return () => {
		warmer.sessionManager = manager;
	};
}
