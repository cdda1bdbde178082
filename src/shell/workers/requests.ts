import type { AssistantMessage } from "@earendil-works/pi-ai";
import type { AgentSession, AgentSessionEvent, Extension, SettingsManager } from "@earendil-works/pi-coding-agent";
import { agentHeaders } from "../../core/pi/billing.ts";
import { rateLimitIn, retryableMessage, retrySettings } from "../../core/workers/rate-limit.ts";
import { NOTHING_SENT, reduceRequesting } from "../../core/workers/requesting.ts";
import { overriding } from "../overriding.ts";
import { interceptRequests } from "../pi/handoff/agent-loop.ts";
import { ownExtension } from "../pi/workers/shared-hooks.ts";
import { createStateStore } from "../store.ts";
import type { RunScope } from "./run-scope.ts";

/** How a worker's requests go out: in their turn, as the agent's, and at the end without tools. */
export interface Requests {
	/** pi's settings, but that a rate limit is retried for as long as the fleet's back-off allows. */
	readonly settings: SettingsManager;
	readonly extension: Extension;
	readonly bind: (session: AgentSession) => void;
	readonly withdrawTools: () => void;
}

export function createRequests({ parent, job }: RunScope): Requests {
	const { settingsManager } = parent.session;
	const { state, dispatch } = createStateStore(NOTHING_SENT, reduceRequesting);

	function onEvent(event: AgentSessionEvent): void {
		const { limit } = state();
		// pi retries unless the user has turned that off or the quota is exhausted.
		if (event.type === "auto_retry_start" && limit) job.report(limit);
	}

	function onReply(reply: AssistantMessage): void {
		const { stopReason, errorMessage: message = "" } = reply;
		const msUntil = (date: string): number => Date.parse(date) - Date.now();
		const limit = stopReason === "error" ? rateLimitIn({ ...state().response, message }, msUntil) : undefined;
		dispatch({ type: "ended", limit });
		if (limit) reply.errorMessage = retryableMessage(message, limit);
	}

	return {
		settings: overriding(settingsManager, {
			getRetrySettings: () => retrySettings(settingsManager.getRetrySettings(), state().limit),
		}),
		extension: ownExtension("worker's requests", {
			before_provider_headers: ({ headers }, { model }) => {
				Object.assign(headers, agentHeaders(model?.provider));
			},
			after_provider_response: ({ status, headers }) => dispatch({ type: "responded", response: { status, headers } }),
			message_end({ message }) {
				if (message.role === "assistant") onReply(message);
			},
		}),
		bind(session) {
			session.subscribe(onEvent);
			interceptRequests(session.agent, (send) => async (model, context, options) => {
				await job.turn();
				job.report({ type: "requested" });
				dispatch({ type: "sent" });
				// The declarations stay: some providers refuse a history of calls without them, and the cache holds them.
				return send(model, context, state().hasTools ? options : { ...options, toolChoice: "none" });
			});
		},
		withdrawTools: () => dispatch({ type: "toolsWithdrawn" }),
	};
}
