import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { AssistantMessage, ImageContent, ToolResultMessage, Usage } from "@earendil-works/pi-ai";
import type { AgentSessionEvent } from "@earendil-works/pi-coding-agent";
import { textOf } from "../../core/pi/messages.ts";
import type { Answer } from "../../core/runs/events.ts";
import { mayKeepState } from "../../core/tools/roles.ts";
import type { LiveOutput } from "../../core/ui/transcript/blocks.ts";
import { answerOf } from "../../core/workers/answer.ts";
import { reportedId } from "../../core/workers/calls/call-order.ts";
import { NO_EXCHANGE, reduceExchange } from "../../core/workers/exchange.ts";
import { createStore } from "../store.ts";
import type { WorkerSession } from "./worker-session.ts";

export interface Follower {
	readonly liveOutput: () => LiveOutput;
	/** Prompts the session, and gives how that ended. */
	readonly ask: (text: string, images?: ImageContent[]) => Promise<Answer>;
}

/** Reports what a worker's session does in the core's terms. */
export function follow({ scope, session }: WorkerSession): Follower {
	const { job, journal, transcript } = scope;
	const exchange = createStore(NO_EXCHANGE, reduceExchange);
	let isFlushDue = false;

	function spend(
		usage: Usage | undefined,
		provider = session.model?.provider ?? "",
		model = session.model?.id ?? "",
	): void {
		if (!usage || (usage.totalTokens === 0 && usage.cost.total === 0)) return;
		job.report({ type: "spent", tokens: usage.totalTokens, cost: usage.cost.total });
		journal.usage({ kind: "delegate", provider, model, usage, note: `run ${job.run.id}` });
	}

	function onToolResult(message: ToolResultMessage): void {
		exchange.dispatch({ type: "toolReturned", result: { text: textOf(message.content), isError: message.isError } });
		spend(message.usage);
		const tool = scope.granted().find(({ name }) => name === message.toolName);
		if (tool && mayKeepState(tool)) journal.toolResult(message);
	}

	function onReply(message: AssistantMessage): void {
		spend(message.usage, message.provider, message.model);
		exchange.dispatch({ type: "replied", message });
	}

	/** pi stores a message only after its listeners return, and messages that come together can share one write. */
	function flushSoon(): void {
		if (isFlushDue) return;
		isFlushDue = true;
		setImmediate(() => {
			isFlushDue = false;
			transcript.flush();
		});
	}

	function onMessage(message: AgentMessage): void {
		flushSoon();
		if (message.role === "user") exchange.dispatch({ type: "told" });
		if (message.role === "assistant") onReply(message);
		if (message.role === "toolResult") onToolResult(message);
	}

	function onEvent(event: AgentSessionEvent): void {
		switch (event.type) {
			case "message_update":
				job.report({ type: "streamed" });
				break;
			case "message_end":
				onMessage(event.message);
				break;
			case "turn_end":
				exchange.dispatch({ type: "turnEnded", hadCalls: event.toolResults.length > 0 });
				break;
			case "entry_appended":
				if (event.entry.type === "usage") spend(event.entry.usage);
				break;
			case "compaction_start":
				job.report({ type: "requested" });
				break;
			case "compaction_end":
				spend(event.result?.usage);
				job.report({ type: "responded", text: "", wantsTools: false });
				break;
			case "tool_execution_update": {
				const call = reportedId(event.toolCallId, event.parentToolCallId);
				exchange.dispatch({ type: "printed", call, output: event.partialResult });
				break;
			}
			case "tool_execution_end": {
				const { toolCallId, parentToolCallId, result, isError, durationMs } = event;
				const output = parentToolCallId ? undefined : { ...result, isError, durationMs };
				exchange.dispatch({ type: "printed", call: reportedId(toolCallId, parentToolCallId), output });
			}
		}
	}

	exchange.connect({ perform: job.report, failed: () => ({ type: "reportLost" }) });
	session.subscribe(onEvent);
	return {
		async ask(text, images) {
			exchange.dispatch({ type: "prompted" });
			await session.prompt(text, { images, expandPromptTemplates: false });
			const { reply, results } = exchange.state();
			return answerOf(reply, results);
		},
		liveOutput() {
			const message = session.state.streamingMessage;
			return { reply: message?.role === "assistant" ? message : undefined, calls: exchange.state().outputs };
		},
	};
}
