import type { ToolCall } from "@earendil-works/pi-ai";
import type { Extension } from "@earendil-works/pi-coding-agent";
import { toolCallsIn } from "../../../core/pi/messages.ts";
import { ownExtension } from "../../pi/workers/shared-hooks.ts";
import type { RunScope } from "../run-scope.ts";

const keyOf = (call: ToolCall): string => JSON.stringify([call.id, call.arguments]);

/**
 * A hook may tell from a call's arguments whether to hide its result. So `hooks` see the calls of a run that works
 * elsewhere as the main agent would have made them, and the model gets its own words back.
 */
export function inProjectTerms({ places, granted }: RunScope, hooks: Extension[]): Extension[] {
	if (!places.isElsewhere) return hooks;
	const own = new Map<string, ToolCall["arguments"]>();
	function forGuards(name: string, input: ToolCall["arguments"]): ToolCall["arguments"] {
		const tool = granted().find((candidate) => candidate.name === name);
		return tool && input ? (places.forGuards(tool, input) as ToolCall["arguments"]) : input;
	}
	const before = ownExtension("calls in the project's terms", {
		tool_execution_start(event) {
			event.args = forGuards(event.toolName, event.args);
		},
		context({ messages }) {
			for (const call of toolCallsIn<ToolCall>(messages)) {
				const asked = call.arguments;
				call.arguments = forGuards(call.name, asked);
				own.set(keyOf(call), asked);
			}
		},
	});
	const after = ownExtension("calls in the run's terms", {
		context_with_system({ messages }) {
			for (const call of toolCallsIn<ToolCall>(messages)) call.arguments = own.get(keyOf(call)) ?? call.arguments;
		},
	});
	return [before, ...hooks, after];
}
