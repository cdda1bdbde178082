import { notPermitted } from "../../agents/granted-tools.ts";
import type { CallFacts } from "../../runs/events.ts";
import type { CallOutcome } from "../../tools/call-facts.ts";
import { factsOfCall } from "../../tools/call-facts.ts";
import { roleOf } from "../../tools/roles.ts";
import type { Tool } from "../../tools/tool.ts";
import type { OpenCall } from "./call-order.ts";
import type { Input } from "./places.ts";

export const ownerOfTool = (tool: Tool): string => tool.owner?.[0] ?? tool.name;

/** Whether a tool works on the files that an extension's `read` does, which may lie on another machine. */
export function goesWithOtherReader(tool: Tool, tools: readonly Tool[]): boolean {
	const role = roleOf(tool);
	if (tool.builtin || role === undefined || role === "shell") return false;
	const reader = tools.find(({ name }) => name === "read");
	return reader?.builtin === false && ownerOfTool(reader) === ownerOfTool(tool);
}

/** An extension may replace `read` in order to keep files from the model. */
export const mayBeGuard = (tool: Tool): boolean => !tool.builtin && roleOf(tool) === "read";

/** A command gets `commandTimeoutMs`, unless it has a timeout of its own or is the check, which is timed elsewhere. */
export const needsTimeLimit = (tool: Tool, input: Input, isCheck: boolean): boolean =>
	roleOf(tool) === "shell" && !isCheck && !input.timeout;

/** What a call adds to its run's record when it ends. `tool` is absent for one that the run does not have. */
export function factsOfEnd(
	call: Pick<OpenCall, "name" | "stage" | "args">,
	tool: Tool | undefined,
	outcome: CallOutcome,
	isStopping: boolean,
): CallFacts {
	// A call that never reached the hooks had wrong arguments, which is no refusal.
	const isRefusal = !isStopping && (call.stage !== "announced" || !tool);
	if (!outcome.ran && !isRefusal) return {};
	return factsOfCall(tool ?? call, call.args, tool ? outcome : { ...outcome, text: notPermitted(call.name) });
}
