import type { AssistantReply } from "../pi/messages.ts";
import { hasFailed, textOf, toolCallCount } from "../pi/messages.ts";
import type { Activity } from "../runs/events.ts";
import type { Step } from "../step.ts";
import { unchanged } from "../step.ts";
import type { Output } from "../ui/transcript/blocks.ts";
import type { LastReply, LastResult } from "./answer.ts";

/** The latest of what has passed between a worker and its model. */
export interface Exchange {
	readonly reply?: LastReply;
	/** The results of that reply's calls. */
	readonly results: readonly LastResult[];
	/** The worker has been prompted, and has yet to take the prompt into its context. */
	readonly awaitsPrompt: boolean;
	/** By call. The host stores a reply's results only when all of its calls have ended. */
	readonly outputs: ReadonlyMap<string, Output>;
}

export type ExchangeEvent =
	| { readonly type: "prompted" }
	/** A user's message has entered the worker's context. */
	| { readonly type: "told" }
	| { readonly type: "replied"; readonly message: AssistantReply }
	| { readonly type: "toolReturned"; readonly result: LastResult }
	/** Without `output`, a tool's own call has ended, and the transcript will not hold it. */
	| { readonly type: "printed"; readonly call: string; readonly output?: Output }
	| { readonly type: "turnEnded"; readonly hadCalls: boolean }
	| { readonly type: "reportLost" };

export const NO_EXCHANGE: Exchange = { results: [], awaitsPrompt: false, outputs: new Map() };

function replied(exchange: Exchange, message: AssistantReply): Step<Exchange, Activity> {
	const { content, stopReason, errorMessage } = message;
	const text = textOf(content);
	const failed = hasFailed(message);
	return {
		state: { ...exchange, reply: { text, stopReason, errorMessage }, results: [] },
		effects: [{ type: "responded", text, wantsTools: !failed && toolCallCount(content) > 0, failed }],
	};
}

/** Its effects are what the worker reports. */
export function reduceExchange(exchange: Exchange, event: ExchangeEvent): Step<Exchange, Activity> {
	switch (event.type) {
		case "prompted":
			return unchanged({ ...exchange, awaitsPrompt: true });
		case "told":
			// Every user's message but a prompt's own was a steer.
			return { state: { ...exchange, awaitsPrompt: false }, effects: exchange.awaitsPrompt ? [] : [{ type: "heard" }] };
		case "replied":
			return replied(exchange, event.message);
		case "toolReturned":
			return unchanged({ ...exchange, results: [...exchange.results, event.result] });
		case "printed": {
			const outputs = new Map(exchange.outputs);
			if (event.output) outputs.set(event.call, event.output);
			else outputs.delete(event.call);
			return unchanged({ ...exchange, outputs });
		}
		case "turnEnded":
			return { state: { ...exchange, outputs: new Map() }, effects: event.hadCalls ? [{ type: "turned" }] : [] };
		case "reportLost":
			return unchanged(exchange);
	}
}
