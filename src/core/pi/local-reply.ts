/** The model that a message is said to come from. */
export interface NamedModel {
	readonly api: string;
	readonly provider: string;
	readonly id: string;
}

type Tokens = Readonly<Record<"input" | "output" | "cacheRead" | "cacheWrite", number>>;

export interface FreeMessage<Part> {
	readonly role: "assistant";
	readonly content: Part[];
	readonly api: string;
	readonly provider: string;
	readonly model: string;
	readonly usage: Tokens & { readonly totalTokens: number; readonly cost: Tokens & { readonly total: number } };
	readonly stopReason: "stop";
	readonly timestamp: number;
}

/** A message of the model's that cost nothing. pi passes over zero usage when it measures the context. */
export function freeMessage<Part>(
	{ api, provider, id }: NamedModel,
	content: Part[],
	timestamp: number,
): FreeMessage<Part> {
	const nothing = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
	const usage = { ...nothing, totalTokens: 0, cost: { ...nothing, total: 0 } };
	return { role: "assistant", content, api, provider, model: id, usage, stopReason: "stop", timestamp };
}

/** Workers' answers as a message, and the events in which a provider would have sent it. */
export function localReply(
	model: NamedModel,
	{ text, ids }: { readonly text: string; readonly ids: readonly string[] },
	timestamp: number,
): { readonly message: object; readonly events: readonly object[] } {
	// pi stores the extra field with the message, and sends it nowhere.
	const message = { ...freeMessage(model, [{ type: "text", text }], timestamp), answerOfRuns: ids };
	const events = [
		{ type: "start", partial: { ...message, content: [] } },
		{ type: "text_start", contentIndex: 0, partial: message },
		{ type: "text_delta", contentIndex: 0, delta: text, partial: message },
		{ type: "text_end", contentIndex: 0, content: text, partial: message },
		{ type: "done", reason: "stop", message },
	];
	return { message, events };
}

/** Whether no provider made a message, and it is workers' answers. */
export const isLocalReply = (message: object): boolean => "answerOfRuns" in message;
