import type { StreamFn } from "@earendil-works/pi-agent-core";
import type { Api, Model } from "@earendil-works/pi-ai";
import type { SessionEntry, SessionManager } from "@earendil-works/pi-coding-agent";
import { isLocalReply, localReply } from "../../../core/pi/local-reply.ts";
import { attempt } from "../../attempt.ts";
import { overriding } from "../../overriding.ts";
import type { Parent } from "../parent.ts";

/** A provider's stream for a text that is there already. pi's loop uses only the iterator and `result`. */
export function replyStream(model: Model<Api>, text: string, ids: readonly string[]): ReturnType<StreamFn> {
	const { message, events } = localReply(model, { text, ids }, Date.now());
	const stream = {
		async *[Symbol.asyncIterator](): AsyncGenerator<object> {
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
