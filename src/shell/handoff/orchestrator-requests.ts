import type { AgentMessage } from "@earendil-works/pi-agent-core";
import { forOrchestrator } from "../../core/pi/orchestrator-messages.ts";
import type { GateService } from "../gate/gate-service.ts";
import type { Parent } from "../pi/parent.ts";
import { wrapMethod } from "../pi/wrap-method.ts";

/** The orchestrator's requests, at the point where every hook has had its say. */
export interface OrchestratorRequests {
	/** The messages of the latest one. */
	readonly latest: () => readonly AgentMessage[];
	readonly stop: () => void;
}

export function watchRequests({ session: { agent } }: Parent, gate: GateService): OrchestratorRequests {
	let latest: readonly AgentMessage[] = [];
	const stop = wrapMethod(agent, "transformContext", (transform) => async (messages, signal) => {
		latest = (await transform(messages, signal)) ?? messages;
		const projection = gate.projection();
		return latest.map((message) => forOrchestrator(message, projection));
	});
	return { latest: () => latest, stop };
}
