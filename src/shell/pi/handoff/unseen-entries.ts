import type { ToolResultMessage } from "@earendil-works/pi-ai";
import { type AgentSession, SessionManager } from "@earendil-works/pi-coding-agent";
import { exposedResults, OF_WORKER } from "../../../core/pi/entries.ts";
import type { Parent } from "../parent.ts";

/**
 * Adds a tool result to the conversation that extensions find on the branch and no model is sent. The extension API
 * can append no message, so the session's own manager does. Both entries are pi's own kinds, and open without us.
 */
export function appendUnseen(
	{ sessionManager }: Pick<AgentSession, "sessionManager">,
	message: ToolResultMessage,
): void {
	const marked = { ...message, [OF_WORKER]: true };
	sessionManager.appendContextEdit(sessionManager.appendMessage(marked), null);
}

export function keepUnseen(session: AgentSession): void {
	const exposed = exposedResults(session.sessionManager.getBranch());
	for (const id of exposed) session.sessionManager.appendContextEdit(id, null);
	if (exposed.length > 0) session.refreshContext();
}

/** In a spare session, such a result must be on the branch and not in the context. */
export function unseenEntriesWork({ session, ctx }: Parent): boolean {
	const sessionManager = SessionManager.inMemory(ctx.cwd);
	const result = { toolCallId: "probe", toolName: "probe", content: [], isError: false, timestamp: 0 };
	appendUnseen({ sessionManager }, { role: "toolResult", ...result });
	const isUnseen = sessionManager.getBranch().length > 0 && sessionManager.buildSessionContext().messages.length === 0;
	return isUnseen && typeof session.sessionManager.appendContextEdit === "function";
}
