import type { Image, Message } from "../handoff/conversation.ts";

export type Content = string | readonly { readonly type: string }[];

export interface AssistantReply {
	readonly role: "assistant";
	readonly content: readonly { readonly type: string }[];
	readonly stopReason: string;
	readonly errorMessage?: string;
	readonly usage: { readonly totalTokens: number; readonly cost: { readonly total: number } };
	/** Set where no provider made it, and it is these runs' answers. */
	readonly answerOfRuns?: readonly string[];
}

/** A message of one of pi's sessions, as far as it matters here. */
export type SessionMessage =
	| AssistantReply
	| { readonly role: "user"; readonly content: Content; readonly timestamp: number }
	| { readonly role: "toolResult"; readonly toolName: string; readonly details?: unknown }
	| {
			readonly role: "custom";
			readonly customType: string;
			readonly content: Content;
			readonly details?: unknown;
			readonly timestamp: number;
	  }
	| { readonly role: "compactionSummary" | "branchSummary"; readonly summary: string }
	| { readonly role: "bashExecution" | "system" };

const partsOf = <Part>(content: Content, type: string): Part[] =>
	typeof content === "string" ? [] : (content.filter((part) => part.type === type) as Part[]);

export function textOf(content: Content = []): string {
	if (typeof content === "string") return content;
	return partsOf<{ text: string }>(content, "text")
		.map(({ text }) => text)
		.join("\n");
}

export const messageOf = (content: Content): Message => ({
	text: textOf(content),
	images: partsOf<Image>(content, "image").map(({ data, mimeType }) => ({ data, mimeType })),
});

export const toolCallCount = (content: Content = []): number => partsOf(content, "toolCall").length;

export const toolCallsIn = <Call>(messages: readonly { readonly role: string; readonly content?: Content }[]): Call[] =>
	messages.flatMap(({ content = [] }) => partsOf<Call>(content, "toolCall"));

export const hasFailed = ({ stopReason }: Pick<AssistantReply, "stopReason">): boolean =>
	stopReason === "error" || stopReason === "aborted";
