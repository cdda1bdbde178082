import { hasRunWithCommands } from "../../../core/changes/watch/attribution.ts";
import { onlyReads } from "../../../core/tools/roles.ts";
import { DELEGATE } from "../../../core/tools/tool.ts";
import type { GateService } from "../../gate/gate-service.ts";
import { realPath } from "../../paths.ts";
import type { Parent } from "../../pi/parent.ts";
import type { WorkingFolder } from "../store/working-folder.ts";

/** Whether the user has run a command of their own since `time`. */
export const userRanSince = ({ session }: Parent, time: number): boolean =>
	session.isBashRunning ||
	session.hasPendingBashMessages ||
	(session.messages.findLast(({ role }) => role === "bashExecution")?.timestamp ?? 0) >= time;

/** What the main agent changes with tools of its own is no run's. Returns the function that stops following it. */
export function followMainAgent({ session }: Parent, gate: GateService, workingFolder: WorkingFolder): () => void {
	const ends = new Map<string, (() => unknown)[]>();
	return session.subscribe((event) => {
		if (event.type === "tool_execution_end") {
			for (const end of ends.get(event.toolCallId) ?? []) end();
			ends.delete(event.toolCallId);
		}
		if (event.type !== "tool_execution_start" || event.toolName === DELEGATE) return;
		const watchers = [...(workingFolder.current()?.watchers.values() ?? [])];
		const busy = watchers.filter(({ state }) => hasRunWithCommands(state()));
		const tool = busy.length > 0 && gate.situation().tools.find(({ name }) => name === event.toolName);
		if (!tool || onlyReads(tool) || !gate.projection().active.includes(tool.name)) return;
		const text = JSON.stringify(event.args ?? {});
		ends.set(
			event.toolCallId,
			busy.map(({ startCommand }) => startCommand({ text, cwd: realPath(session.sessionManager.getCwd()) })),
		);
	});
}
