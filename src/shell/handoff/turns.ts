import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { Result } from "../../core/delegate/result.ts";
import type { Turn, TurnEffect, TurnEvent } from "../../core/handoff/turn.ts";
import { dueReply, mayReply, NEW_TURN, reduceTurn } from "../../core/handoff/turn.ts";
import { hasFailed, messageOf, toolCallCount } from "../../core/pi/messages.ts";
import type { CallOptions, Delegator } from "../delegate/delegator.ts";
import type { GateService } from "../gate/gate-service.ts";
import { interceptRequests, skipPreparation } from "../pi/handoff/agent-loop.ts";
import { hideRepliesFromWarmer, replyStream } from "../pi/handoff/reply-stream.ts";
import type { Parent } from "../pi/parent.ts";
import { wrapMethod } from "../pi/wrap-method.ts";
import { createStore } from "../store.ts";

/** What happens between the orchestrator's requests: replies, typed messages and background results. */
export interface Turns {
	/** Carries out a `delegate` call of the orchestrator's. */
	readonly delegate: (input: unknown, options: Omit<CallOptions, "canReply">) => Promise<Result>;
	readonly stop: () => void;
}

export function joinTurns(parent: Parent, gate: GateService, delegator: Delegator): Turns {
	const { session, ctx } = parent;
	const { agent } = session;
	const store = createStore<Turn<AgentMessage>, TurnEvent<AgentMessage>, TurnEffect<AgentMessage>>(
		NEW_TURN,
		reduceTurn,
	);

	function perform(effect: TurnEffect<AgentMessage>): void {
		switch (effect.type) {
			case "forward": {
				const { message } = effect;
				const isHeard = message.role === "user" && delegator.tell(messageOf(message.content));
				if (isHeard) store.dispatch({ type: "forwarded", message, mode: agent.steeringMode });
				break;
			}
			case "setQueueMode":
				agent.steeringMode = effect.mode;
				break;
			case "missReply":
				delegator.send({ type: "replyMissed", ids: effect.ids });
		}
	}

	function canReply(): boolean {
		const asking = session.messages.findLast((message) => message.role === "assistant");
		return mayReply(store.state(), toolCallCount(asking?.content));
	}

	store.connect({ perform, failed: () => ({ type: "effectLost" }) });
	const stops = [
		wrapMethod(agent, "steer", (steer) => (message) => {
			steer(message);
			store.dispatch({ type: "queued", message });
		}),
		wrapMethod(agent, "clearSteeringQueue", (clear) => () => {
			clear();
			store.dispatch({ type: "queueCleared" });
		}),
		hideRepliesFromWarmer(parent),
		// pi would copy the whole conversation for the `context` hooks, and what they add for one request would be lost.
		skipPreparation(agent, () => {
			store.dispatch({ type: "preparing" });
			return store.state().isReplying === true;
		}),
		interceptRequests(agent, (send) => (model, context, options) => {
			const reply = dueReply(store.state());
			store.dispatch({ type: "requested" });
			return reply ? replyStream(model, reply.text, reply.ids) : send(model, context, options);
		}),
		// A `turn_end` hook would do, but any such hook makes pi rebuild its messages, which ends its cache warming.
		wrapMethod(agent, "finishTurn", (finish) => async (turn, signal) => {
			const decision = (await finish(turn, signal)) ?? undefined;
			if (hasFailed(turn.message) || signal?.aborted || decision?.action === "end") return decision;
			gate.syncTools();
			if (store.state().reply) return decision;
			const isLast = turn.toolResults.length === 0;
			const hasDelivered = await delegator.endTurn({ isLast, hasScreen: ctx.hasUI, signal });
			return hasDelivered ? { action: "continue" } : decision;
		}),
		session.subscribe((event) => {
			if (event.type === "message_start") store.dispatch({ type: "arrived", message: event.message });
			if (event.type !== "agent_settled") return;
			store.dispatch({ type: "settled" });
			if (event.aborted) delegator.deliver(true);
		}),
	];

	return {
		async delegate(input, { signal, onWaiting }) {
			const result = await delegator.call(input, {
				signal,
				canReply,
				onWaiting(details) {
					// The message's other calls start in this same tick, and their runs must get it too.
					queueMicrotask(() => store.dispatch({ type: "delegated" }));
					onWaiting?.(details);
				},
			});
			const ids = result.details.runs.map(({ id }) => id);
			if (result.reply !== undefined) store.dispatch({ type: "replied", reply: { text: result.reply, ids } });
			return result;
		},
		stop() {
			for (const stop of stops) stop();
		},
	};
}
