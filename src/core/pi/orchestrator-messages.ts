import type { Projection } from "../gate/projection.ts";
import { unusableSections, withoutSectionsIn } from "../gate/sections.ts";
import { inert } from "../text.ts";
import { isLocalReply } from "./local-reply.ts";
import { type Content, textOf } from "./messages.ts";

/** A reply is a worker's text, so it must not pass for a receipt. A prompt made of one text has no sections to drop. */
export function forOrchestrator<Message extends { readonly role: string; readonly content?: Content }>(
	message: Message,
	{ engaged, active }: Projection,
): Message {
	if (isLocalReply(message)) return { ...message, content: [{ type: "text", text: inert(textOf(message.content)) }] };
	if (message.role !== "system" || !engaged || typeof message.content !== "string") return message;
	return { ...message, content: withoutSectionsIn(message.content, unusableSections(active)) };
}

/** What a tool needs of a worker's result to rebuild its state: the details. The usage has been counted already. */
export const copyForState = <Result extends { readonly details?: unknown }>(result: Result): Result | undefined =>
	Object.keys(result.details ?? {}).length > 0 ? { ...result, usage: undefined } : undefined;
