import type {
	Extension,
	ExtensionToolContext,
	ToolCallEvent,
	ToolCallEventResult,
	ToolDefinition,
	ToolExecutionEndEvent,
	ToolExecutionStartEvent,
} from "@earendil-works/pi-coding-agent";
import { notPermitted } from "../../../core/agents/granted-tools.ts";
import { textOf } from "../../../core/pi/messages.ts";
import { describeCall } from "../../../core/tools/call-facts.ts";
import { roleOf } from "../../../core/tools/roles.ts";
import type { Tool } from "../../../core/tools/tool.ts";
import { factsOfEnd, needsTimeLimit, ownerOfTool } from "../../../core/workers/calls/admission.ts";
import type { OpenCall } from "../../../core/workers/calls/call-order.ts";
import {
	callsToAwait,
	endingCall,
	NO_OPEN_CALLS,
	reduceOpenCalls,
	reportedId,
	startingCall,
} from "../../../core/workers/calls/call-order.ts";
import type { Input, PlacedCall } from "../../../core/workers/calls/places.ts";
import { sharesMainState } from "../../../core/workers/hooks/session-view.ts";
import { ownTurn } from "../../event-loop.ts";
import { overriding } from "../../overriding.ts";
import { markWorkersProcesses } from "../../pi/subagents.ts";
import type { ToolResult } from "../../pi/workers/hook-events.ts";
import { ownExtension } from "../../pi/workers/shared-hooks.ts";
import { searchAsRead } from "../../search/search-as-read.ts";
import { createStateStore } from "../../store.ts";
import { serve, viewWithMainId } from "../hooks/serving.ts";
import type { RunScope } from "../run-scope.ts";
import { asFinalResult, refusalOf, runPlaced, withinTime } from "./execution.ts";

/** What must be finished when a call that has begun ends. */
interface Running {
	readonly done: PromiseWithResolvers<void>;
	endWatch?: (succeeded: boolean) => Promise<void>;
}

/** The one path that all of a run's tool calls take: its own, a tool's, and its check. */
export interface CallPath {
	/** To be placed before and after the user's extensions. */
	readonly first: Extension;
	readonly last: Extension;
	/** Runs a call that the hooks have let through. */
	readonly execute: (tool: Tool, real: () => ToolDefinition | undefined) => ToolDefinition["execute"];
}

export function createCallPath(scope: RunScope): CallPath {
	const { job, workspace, places, gate } = scope;
	const { state, dispatch } = createStateStore(NO_OPEN_CALLS, reduceOpenCalls);
	const running = new Map<number, Running>();
	const toolNamed = (name: string): Tool | undefined => scope.granted().find((tool) => tool.name === name);
	// A check that runs have in common judges the project that they were merged into.
	const isForProject = ({ isCheck }: OpenCall): boolean => isCheck && !!job.run.sharedCheck && !!workspace.copy;

	function announced({
		toolCallId: id,
		toolName: name,
		args,
		parentToolCallId: parent,
	}: ToolExecutionStartEvent): void {
		dispatch({ type: "announced", id, name, args, tool: toolNamed(name), parent });
		job.report({ type: "toolStarted", call: reportedId(id, parent), detail: describeCall(name, args) });
	}

	function judging({ toolCallId, toolName, input }: ToolCallEvent): ToolCallEventResult | undefined {
		dispatch({ type: "judged", id: toolCallId });
		gate.syncTools();
		const tool = toolNamed(toolName);
		if (!tool) return { block: true, reason: notPermitted(toolName) };
		Object.assign(input, places.forGuards(tool, input as Input));
		return undefined;
	}

	async function ended({
		toolCallId,
		toolName,
		parentToolCallId,
		result,
		isError,
	}: ToolExecutionEndEvent): Promise<void> {
		const call = endingCall(state().open, toolCallId, toolName);
		if (!call) return;
		const { endWatch, done } = running.get(call.number) ?? {};
		dispatch({ type: "ended", number: call.number });
		running.delete(call.number);
		await endWatch?.(!isError);
		done?.resolve();
		const outcome = { ran: call.hasRun, isError, text: textOf(result?.content), structured: result?.structuredContent };
		const facts = factsOfEnd(call, toolNamed(call.name), outcome, job.signal.aborted);
		job.report({ type: "toolEnded", call: reportedId(toolCallId, parentToolCallId), ...facts });
	}

	/** Throws if the call may not run. The run may be stopped while the call waits for another or for the user. */
	async function admit(call: OpenCall, tool: Tool, placed: PlacedCall, signal: AbortSignal): Promise<void> {
		signal.throwIfAborted();
		const refusal = await refusalOf(scope, tool, placed);
		if (refusal !== undefined) throw new Error(refusal);
		if (!isForProject(call)) {
			const watch = await workspace.watch({ tool, args: placed.input, asked: call.isNested ? undefined : call.args });
			if (watch.refusal !== undefined) throw new Error(watch.refusal);
			const begun = running.get(call.number);
			if (begun) begun.endWatch = watch.end;
		}
		if (roleOf(tool) === "shell") await ownTurn();
		signal.throwIfAborted();
		dispatch({ type: "admitted", number: call.number });
	}

	async function perform(
		call: OpenCall,
		tool: Tool,
		definition: ToolDefinition,
		[id, approved, given, onUpdate, own]: Parameters<ToolDefinition["execute"]>,
	): Promise<ToolResult> {
		// A tool may give its own calls a signal that knows nothing of the run.
		const signal = given && !call.isNested ? given : AbortSignal.any([job.signal, given ?? job.signal]);
		const placed = places.forTool(tool, approved as Input, { asked: call.args, isForProject: isForProject(call) });

		function run(ctx: ExtensionToolContext, until: AbortSignal): Promise<ToolResult> {
			const plainly = (input: Input, cwd?: string): Promise<ToolResult> =>
				definition.execute(id, input, until, onUpdate, cwd ? overriding(ctx, { cwd }) : ctx);
			if (!tool.builtin || roleOf(tool) !== "search") return runPlaced(scope, tool, placed, plainly);
			return searchAsRead({ scope, own, signal: until }, { tool, approved: approved as Input, placed, plainly });
		}

		const identity = sharesMainState(tool, approved) ? { sessionManager: viewWithMainId(scope) } : {};
		const replaced = { ...identity, cwd: placed.cwd };
		const caller = { extension: ownerOfTool(tool), isBuiltin: tool.builtin, replaced };
		return serve(scope, own, { ...caller, call: { tool: tool.name, args: approved } }, async (ctx) => {
			await admit(call, tool, placed, signal);
			markWorkersProcesses();
			if (!needsTimeLimit(tool, placed.input, call.isCheck)) return run(ctx, signal);
			return withinTime(gate.situation().config.commandTimeoutMs, signal, (until) => run(ctx, until));
		});
	}

	const execute: CallPath["execute"] =
		(tool, real) =>
		async (...parameters) => {
			const call = startingCall(state().open, parameters[0]);
			if (!call) throw new Error(notPermitted(tool.name));
			const earlier = callsToAwait(state().open, call);
			dispatch({ type: "executing", number: call.number });
			running.set(call.number, { done: Promise.withResolvers() });
			try {
				await Promise.all(earlier.map(({ number }) => running.get(number)?.done.promise));
				const definition = real();
				if (!definition) throw new Error(notPermitted(tool.name));
				const result = await perform(call, tool, definition, parameters);
				return result?.terminate && !call.isNested ? asFinalResult(result) : result;
			} finally {
				dispatch({ type: "returned", number: call.number });
			}
		};

	return {
		execute,
		first: ownExtension("before the user's hooks", { tool_execution_start: announced, tool_call: judging }),
		last: ownExtension("after the user's hooks", { tool_execution_end: ended }),
	};
}
