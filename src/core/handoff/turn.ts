import type { Step } from "../step.ts";
import { unchanged } from "../step.ts";

/** Workers' answers that are to take the place of the orchestrator's next request. */
export interface Reply {
	readonly text: string;
	readonly ids: readonly string[];
}

/** How many of the steering queue's messages the host takes for one request. */
export type QueueMode = "all" | "one-at-a-time";

/**
 * What has come up since the orchestrator's last request. A message in the host's steering queue reaches it only after
 * its tool calls. The messages are the host's own, and are only told apart here.
 */
export interface Turn<Queued> {
	readonly waiting: readonly Queued[];
	/** The messages that workers have had and the orchestrator has not. */
	readonly forwarded: readonly Queued[];
	/** A message that no worker has had has left the queue for the next request. */
	readonly hasNews: boolean;
	/** The orchestrator's loop sends its requests through us, so a reply can take the place of one. */
	readonly isIntercepting: boolean;
	readonly reply?: Reply;
	/** No request has been prepared, so the reply must be given whatever comes up. */
	readonly isReplying?: boolean;
	/** The user's own setting, while the queue is taken whole. */
	readonly usersMode?: QueueMode;
}

export type TurnEvent<Queued> =
	| { readonly type: "queued" | "arrived"; readonly message: Queued }
	/** A call has begun to wait for its runs. */
	| { readonly type: "delegated" }
	| { readonly type: "forwarded"; readonly message: Queued; readonly mode: QueueMode }
	| { readonly type: "queueCleared" }
	| { readonly type: "replied"; readonly reply: Reply }
	/** The host is about to prepare the orchestrator's next request. */
	| { readonly type: "preparing" }
	/** The orchestrator makes a request, which `dueReply` answers if there is one. */
	| { readonly type: "requested" }
	| { readonly type: "settled" }
	| { readonly type: "effectLost" };

export type TurnEffect<Queued> =
	/** Give a waiting message to the runs that the orchestrator is waiting for, if it is the user's. */
	| { readonly type: "forward"; readonly message: Queued }
	| { readonly type: "setQueueMode"; readonly mode: QueueMode }
	| { readonly type: "missReply"; readonly ids: readonly string[] };

type TurnStep<Queued> = Step<Turn<Queued>, TurnEffect<Queued>>;

export const NEW_TURN: Turn<never> = { waiting: [], forwarded: [], hasNews: false, isIntercepting: false };

const unforwarded = <Queued>({ waiting, forwarded }: Turn<Queued>): Queued[] =>
	waiting.filter((message) => !forwarded.includes(message));

const needsOrchestrator = (turn: Turn<unknown>): boolean => turn.hasNews || unforwarded(turn).length > 0;

/** A reply takes the place of the next request, so nothing else may be waiting for it: no message and no other call. */
export const mayReply = (turn: Turn<unknown>, toolCalls: number): boolean =>
	turn.isIntercepting && toolCalls === 1 && !needsOrchestrator(turn);

export const dueReply = (turn: Turn<unknown>): Reply | undefined =>
	turn.isReplying || !needsOrchestrator(turn) ? turn.reply : undefined;

/** The orchestrator has all that has arrived. A reply that was not given becomes an ordinary result. */
function startOver<Queued>(turn: Turn<Queued>, isIntercepting: boolean, missed: Reply | undefined): TurnStep<Queued> {
	const effects: TurnEffect<Queued>[] = [];
	if (turn.usersMode) effects.push({ type: "setQueueMode", mode: turn.usersMode });
	if (missed) effects.push({ type: "missReply", ids: missed.ids });
	return { state: { waiting: turn.waiting, forwarded: turn.forwarded, hasNews: false, isIntercepting }, effects };
}

const forward = <Queued>(turn: Turn<Queued>): TurnStep<Queued> => ({
	state: turn,
	effects: unforwarded(turn).map((message) => ({ type: "forward", message })),
});

function arrived<Queued>(turn: Turn<Queued>, message: Queued): Turn<Queued> {
	const isOther = (other: Queued): boolean => other !== message;
	const hasNews = turn.hasNews || unforwarded(turn).includes(message);
	return { ...turn, hasNews, waiting: turn.waiting.filter(isOther), forwarded: turn.forwarded.filter(isOther) };
}

export function reduceTurn<Queued>(turn: Turn<Queued>, event: TurnEvent<Queued>): TurnStep<Queued> {
	switch (event.type) {
		case "queued":
			return forward({ ...turn, waiting: [...turn.waiting, event.message] });
		case "delegated":
			return forward(turn);
		case "forwarded":
			return {
				state: { ...turn, forwarded: [...turn.forwarded, event.message], usersMode: turn.usersMode ?? event.mode },
				// Taken one at a time, a second forwarded message would come after the reply, and be acted on again.
				effects: [{ type: "setQueueMode", mode: "all" }],
			};
		case "arrived":
			return unchanged(arrived(turn, event.message));
		case "queueCleared":
			return unchanged({ ...turn, waiting: [] });
		case "replied":
			return unchanged({ ...turn, reply: event.reply });
		case "preparing":
			// On a second attempt, a message that has arrived since the first must be answered.
			return unchanged({ ...turn, isReplying: !turn.hasNews && dueReply(turn) !== undefined });
		case "requested":
			return startOver(turn, true, dueReply(turn) ? undefined : turn.reply);
		case "settled":
			return startOver(turn, false, turn.reply);
		case "effectLost":
			return unchanged(turn);
	}
}
