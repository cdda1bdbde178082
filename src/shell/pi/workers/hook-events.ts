import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { Api, Model, TextContent, ToolCall, ToolResultMessage } from "@earendil-works/pi-ai";
import type { AgentToolResult, ExtensionRunner, ToolCallEvent, ToolResultEvent } from "@earendil-works/pi-coding-agent";
import { freeMessage } from "../../../core/pi/local-reply.ts";
import { textOf } from "../../../core/pi/messages.ts";
import type { Parent } from "../parent.ts";
import { ownExtension, runnerFor } from "./shared-hooks.ts";

// Three things reach a model without pi's events: the lines that a search shows, a check's output, and the text of
// /fleet steer. To let the hooks judge them, the events are made by hand, as pi's session makes them.

export type ToolResult = AgentToolResult<unknown>;

export interface MadeUpCall {
	readonly id: string;
	readonly name: string;
	readonly input: Record<string, unknown>;
}

/** A command's argument, after the hooks that a typed message passes. Undefined if one of them has handled it. */
export async function asTypedMessage(runner: ExtensionRunner, typed: string): Promise<string | undefined> {
	const input = await runner.emitInput(typed, undefined, "interactive", "steer");
	if (input.action === "handled") return undefined;
	const text = input.action === "transform" ? input.text : typed;
	const message: AgentMessage = { role: "user", content: [{ type: "text", text }], timestamp: Date.now() };
	const stored = (await runner.emitMessageEnd({ type: "message_end", message })) ?? message;
	return stored.role === "user" ? textOf(stored.content) : undefined;
}

/** Whether the `tool_call` hooks let a call through. They may change its input. As in pi, one that throws blocks. */
export function passesHooks(runner: ExtensionRunner, { id, name, input }: MadeUpCall): Promise<boolean> {
	const event = { type: "tool_call", toolName: name, toolCallId: id, input } as ToolCallEvent;
	return runner.emitToolCall(event).then(
		(verdict) => !verdict?.block,
		() => false,
	);
}

export async function afterResultHooks(
	runner: ExtensionRunner,
	call: MadeUpCall,
	result: ToolResult,
): Promise<ToolResult> {
	const { id, name, input } = call;
	const event = {
		...structuredClone(result),
		type: "tool_result",
		toolName: name,
		toolCallId: id,
		input,
		isError: false,
	};
	// A hook may also have changed the event in place.
	const { content, details } = (await runner.emitToolResult(event as ToolResultEvent)) ?? event;
	return { content: content ?? [], details };
}

/** The text of a call's result as it would stand in the next request of a model whose context is `earlier`. */
export async function asInRequest(
	runner: ExtensionRunner,
	model: Model<Api>,
	{ id, name, input }: MadeUpCall,
	{ content, details, isError = false }: ToolResult,
	earlier: () => readonly AgentMessage[],
): Promise<string> {
	const timestamp = Date.now();
	const made = { role: "toolResult", toolCallId: id, toolName: name, content, details, isError, timestamp };
	const message = made as ToolResultMessage;
	const stored = (await runner.emitMessageEnd({ type: "message_end", message })) ?? message;
	const asking = freeMessage(model, [{ type: "toolCall", id, name, arguments: input } as ToolCall], timestamp);
	async function sentAfter(start: readonly AgentMessage[]): Promise<string | undefined> {
		const sent = await runner.emitContext([...start, { ...asking, stopReason: "toolUse" }, stored]);
		const result = sent.find((other) => other.role === "toolResult" && other.toolCallId === id);
		return result && "content" in result ? textOf(result.content) : undefined;
	}
	// The call alone is cheaper to send, but a hook that drops the oldest messages would drop it.
	return (await sentAfter([{ role: "system", content: "", timestamp }])) ?? (await sentAfter(earlier())) ?? "";
}

/** A hook at each stage must get the made-up call, and have its say. */
export async function hookEventsWork(parent: Parent): Promise<boolean> {
	const call = { id: "probe", name: "read", input: {} };
	const plus = (content: Parameters<typeof textOf>[0], mark: string): TextContent[] => [
		{ type: "text", text: textOf(content) + mark },
	];
	const marked = (message: AgentMessage, mark: string): AgentMessage =>
		message.role === "toolResult" ? { ...message, content: plus(message.content, mark) } : message;
	const hooks = ownExtension("probe", {
		tool_call: ({ toolName }) => ({ block: toolName === call.name }),
		tool_result: ({ content }) => ({ content: plus(content, "1") }),
		message_end: ({ message }) => ({ message: marked(message, "2") }),
		context: ({ messages }) => ({ messages: messages.map((message) => marked(message, "3")) }),
		context_with_system: ({ messages }) => ({ messages: messages.map((message) => marked(message, "4")) }),
	});
	const runner = runnerFor(parent, [hooks]);
	const result = await afterResultHooks(runner, call, { content: [], details: undefined });
	return (
		!(await passesHooks(runner, call)) &&
		(await asInRequest(runner, {} as Model<Api>, call, result, () => [])) === "1234"
	);
}
