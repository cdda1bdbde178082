import type { ImageContent } from "@earendil-works/pi-ai";
import type { AgentSession, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Answer } from "../../core/runs/events.ts";
import { mayCompact, NO_COMPACTION, reduceCompaction, wasCutOff } from "../../core/workers/compaction.ts";
import { GO_ON, NOTHING_TO_COMPACT } from "../../core/workers/sentences.ts";
import { createStateStore } from "../store.ts";
import type { Follower } from "./session-events.ts";

/** The compactions that extensions ask for. pi breaks off the turn for one, and a worker has no user to resume it. */
export interface Compactions {
	readonly bind: (session: AgentSession) => void;
	readonly compact: ExtensionContext["compact"];
	/** Asks, and has the worker go on after each compaction that cuts it off. */
	readonly across: (ask: Follower["ask"], text: string, images: ImageContent[]) => Promise<Answer>;
}

export function createCompactions(signal: AbortSignal): Compactions {
	const { state, dispatch } = createStateStore(NO_COMPACTION, reduceCompaction);
	let session: AgentSession | undefined;
	let latest: Promise<unknown> | undefined;

	async function awaitLatest(): Promise<void> {
		await latest;
		dispatch("awaited");
	}

	async function across(ask: Follower["ask"], text: string, images?: ImageContent[]): Promise<Answer> {
		await awaitLatest();
		const answer = await ask(text, images);
		const goesOn = wasCutOff(state(), answer);
		await awaitLatest();
		return goesOn && !signal.aborted ? across(ask, GO_ON) : answer;
	}

	return {
		bind(made) {
			session = made;
			made.subscribe((event) => {
				if (event.type === "message_end" && event.message.role === "assistant") dispatch("replied");
			});
		},
		compact(options) {
			if (signal.aborted || !session || !mayCompact(state())) return options?.onError?.(new Error(NOTHING_TO_COMPACT));
			dispatch("started");
			const done = session.compact(options?.customInstructions).then(options?.onComplete, options?.onError);
			latest = Promise.allSettled([done]);
		},
		across,
	};
}
