import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { gate as blockReason } from "../core/gate/projection.ts";
import { framedPolicy, orchestratorSections, POLICY_SECTION } from "../core/gate/sections.ts";
import { agentHeaders, isWokenByResult } from "../core/pi/billing.ts";
import { filesOfRuns } from "../core/runs/records.ts";
import { leavingQuestion } from "../core/ui/commands.ts";
import type { Orchestrator } from "./orchestrator.ts";

/** Gives the session's orchestrator, starting it if need be. Undefined where it has stood down. */
export type Ensure = (ctx: ExtensionContext) => Orchestrator | undefined;

/** The policy and the gate. Workers' requests and calls never come here, because they run in their own sessions. */
function hookGate(pi: ExtensionAPI, ensure: Ensure): void {
	pi.on("before_agent_start", ({ messageType, systemPromptOptions: options }, ctx) => {
		const orchestrator = ensure(ctx);
		if (!orchestrator) return;
		const { parent, gate } = orchestrator;
		parent.promptOptions = options;
		if (messageType === "user") gate.refresh();
		gate.syncTools();
		const { policy } = gate.projection();
		if (!policy) return;
		options.sections[POLICY_SECTION] = policy;
		// An earlier extension has replaced the whole prompt, so sections no longer reach it.
		if (options.forceSystemPrompt !== undefined) options.forceSystemPrompt += `\n\n${framedPolicy(policy)}`;
	});

	pi.on("context_with_system", ({ messages }, ctx) => {
		const projection = ensure(ctx)?.gate.projection();
		if (!projection) return undefined;
		for (const [index, message] of messages.entries()) {
			if (message.role !== "system" || !message.sections) continue;
			message.sections = orchestratorSections(message.sections, index === 0, projection);
		}
		return { messages };
	});

	pi.on("tool_call", ({ toolName }, ctx) => {
		const gate = ensure(ctx)?.gate;
		gate?.syncTools();
		const reason = gate && blockReason(gate.projection(), toolName);
		return reason ? { block: true, reason } : undefined;
	});
}

/** What becomes of runs when their conversation is compacted, branched or left. */
function hookRuns(pi: ExtensionAPI, current: () => Orchestrator | undefined): void {
	pi.on("session_before_compact", ({ preparation: { fileOps } }) => {
		const { read, changed } = filesOfRuns(current()?.runs.state().ended ?? []);
		for (const path of read) fileOps.read.add(path);
		for (const path of changed) fileOps.edited.add(path);
	});

	pi.on("before_provider_headers", ({ headers }, ctx) => {
		if (isWokenByResult(current()?.parent.session.messages ?? []))
			Object.assign(headers, agentHeaders(ctx.model?.provider));
	});

	async function askFirst(ctx: ExtensionContext): Promise<{ cancel: true } | undefined> {
		const state = current()?.runs.state();
		if (ctx.mode !== "tui" || !state?.live.length) return undefined;
		return (await ctx.ui.confirm(...leavingQuestion(state))) ? undefined : { cancel: true };
	}
	pi.on("session_before_switch", (_, ctx) => askFirst(ctx));
	pi.on("session_before_fork", (_, ctx) => askFirst(ctx));
	pi.on("session_before_tree", async (_, ctx) => (await askFirst(ctx)) ?? (await current()?.runs.leave()));
	pi.on("session_tree", () => {
		current()?.runs.restore(true);
		current()?.gate.syncTools();
	});
	pi.on("session_shutdown", async () => {
		await current()?.runs.leave();
		current()?.stop();
	});
}

export function hookSession(pi: ExtensionAPI, ensure: Ensure, current: () => Orchestrator | undefined): void {
	hookGate(pi, ensure);
	hookRuns(pi, current);
}
