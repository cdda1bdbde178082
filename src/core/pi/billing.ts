import { RESULT_MESSAGE } from "./entries.ts";

/** Copilot bills a request that ends in a user's message, as a worker's first one and a woken orchestrator's do. */
export const agentHeaders = (provider: string | undefined): Record<string, string> =>
	provider === "github-copilot" ? { "X-Initiator": "agent" } : {};

/** Whether the orchestrator's request is for a background result, and so not for anything that the user has sent. */
export function isWokenByResult(messages: readonly { readonly role: string; readonly customType?: string }[]): boolean {
	return messages.findLast(({ role }) => role !== "system")?.customType === RESULT_MESSAGE;
}
