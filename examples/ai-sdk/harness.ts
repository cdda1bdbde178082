import { generateText, isStepCount, type LanguageModel, type ToolSet } from "ai";
import {
	DELEGATE,
	type EngagementEvent,
	gate,
	type Host,
	project,
	reduceEngagement,
	restoreTools,
	type Situation,
} from "pi-orchestrator";
import { createDelegate } from "./delegate.ts";

export const HOST: Host = {
	builtins: ["read_file", "write_file", "delete_file"],
	defaults: ["read_file", "write_file"],
};

export interface Harness {
	readonly dispatch: (event: EngagementEvent) => void;
	readonly prompt: (text: string) => ReturnType<typeof generateText<ToolSet>>;
	readonly label: () => string;
}

/** A harness whose only control over tools is one list of active names, so it engages by deactivating. */
export function createHarness(initial: Situation, model: LanguageModel, toolbox: () => ToolSet): Harness {
	let state = initial;
	let active: readonly string[] = [];
	const delegate = createDelegate(model, () => state, toolbox);

	function dispatch(event: EngagementEvent): void {
		const step = reduceEngagement(state, event);
		state = step.state;
		// New tools arrive active, which the reducer cannot know.
		if (event.type === "started" || event.type === "toolsChanged") active = project(state).active;
		for (const effect of step.effects) {
			// A harness with a screen and a settings file would also carry out `notify` and `save`.
			if (effect.type === "apply") active = effect.active;
			if (effect.type !== "restore") continue;
			const restored = restoreTools(state.tools, active, HOST);
			const tools = state.tools.map((tool) => ({ ...tool, enabled: restored.includes(tool.name) }));
			dispatch({ type: "toolsChanged", tools });
		}
	}

	const refusal = (name: string): string | undefined => gate(project(state), name);
	dispatch({ type: "started" });
	return {
		dispatch,
		label: () => project(state).label,
		prompt: (prompt) =>
			generateText<ToolSet>({
				model,
				prompt,
				tools: { ...toolbox(), [DELEGATE]: delegate() },
				stopWhen: isStepCount(20),
				prepareStep: () => ({ activeTools: [...active], instructions: project(state).policy }),
				// The SDK refuses an inactive tool itself. This makes its refusal say how to delegate.
				repairToolCall: async ({ toolCall }) => {
					const reason = refusal(toolCall.toolName);
					if (reason) throw new Error(reason);
					return null;
				},
				// The user may engage while a reply is on its way.
				toolApproval: ({ toolCall }) => {
					const reason = refusal(toolCall.toolName);
					return reason ? { type: "denied", reason } : undefined;
				},
			}),
	};
}
