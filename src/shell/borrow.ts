import { randomUUID } from "node:crypto";
import type { Usage } from "@earendil-works/pi-ai";
import type { AgentToolUpdateCallback } from "@earendil-works/pi-coding-agent";
import type { Run } from "../core/run.ts";
import type { Progress } from "../core/run-progress.ts";
import { FILE_WRITERS, onlyReads, SHELL_TOOLS, type Tool } from "../core/tool.ts";
import { blockedCall, type CallOutcome, commandOf, describeCall, stringArgument } from "../core/tool-calls.ts";
import type { Asker, Dialogs } from "./dialogs.ts";
import { type Outcome, refusal, runGuarded, type ToolResult, withoutUnreadable } from "./guarded.ts";
import { type Parent, textOf } from "./parent.ts";
import { asOnDisk, expandPath, fileKey, realPath } from "./paths.ts";
import type { EndWatch, Watcher } from "./watcher.ts";

/** The run on whose behalf a tool is called. */
export interface Borrower {
	readonly id: string;
	readonly run: () => Run | undefined;
	readonly report: (progress: Progress) => void;
	readonly spend: (usage: Usage) => void;
	/** Why it may not call this tool or write this file, if it may not. */
	readonly refuseTool: (name: string) => string | undefined;
	readonly refuseFile: (key: string) => string | undefined;
}

export interface Call {
	readonly id: string;
	readonly tool: Tool;
	readonly args: unknown;
	readonly signal: AbortSignal;
	readonly onUpdate?: AgentToolUpdateCallback<unknown>;
	/** Set for tools that the parent cannot run: search that is off there, and the worker's own gateways. */
	readonly own?: () => Promise<ToolResult>;
}

export interface Lender {
	readonly call: (borrower: Borrower, call: Call) => Promise<Outcome>;
	/** Whose call a hook event with this `parentToolCallId` is, if a worker's. */
	readonly borrowerOf: (parentCallId: string | undefined) => Borrower | undefined;
	/** Why a call that a borrowed tool makes in turn is refused, if it is. */
	readonly refuseNested: (borrower: Borrower, name: string, args: unknown) => string | undefined;
}

export const toCallOutcome = ({ result, isError, ran }: Outcome): CallOutcome => ({
	ran,
	isError,
	text: textOf(result.content),
	structured: result.structuredContent,
});

/** Runs workers' tool calls in the parent session, so that its hooks, dialogs and overrides apply. */
export function createLender(parent: Parent, watcher: Watcher, dialogs: Dialogs): Lender {
	const { cwd } = parent.ctx;
	const inFlight = new Map<string, Borrower>();

	function targetOf(name: string, args: unknown): string | undefined {
		const path = FILE_WRITERS.includes(name) ? stringArgument(args, "path") : undefined;
		const placed = path && expandPath(path, cwd);
		return placed && realPath(name === "edit" ? asOnDisk(placed) : placed);
	}

	async function execute(caller: string, { tool, args, signal, onUpdate, own }: Call): Promise<Outcome> {
		if (own) {
			const filtered = async (): Promise<ToolResult> => withoutUnreadable(parent, caller, args, await own(), signal);
			return runGuarded(parent, caller, tool.name, args, tool.name === "grep" ? filtered : own);
		}
		const context = parent.session.extensionRunner.createToolContext(caller, signal);
		const { result, isError, durationMs } = await context.executeTool(tool.name, args, { onUpdate });
		// Its usage is counted from the parent's events, which also show the calls that it makes in turn.
		return { result: { ...result, usage: undefined }, isError, ran: durationMs !== undefined };
	}

	async function watched(borrower: Borrower, call: Call, target: string | undefined): Promise<Outcome> {
		const { tool, signal } = call;
		const watch = async (): Promise<EndWatch | undefined> => {
			if (target) return watcher.edit(borrower.id, target);
			return onlyReads(tool)
				? undefined
				: watcher.command(borrower.id, SHELL_TOOLS.includes(tool.name) && !tool.builtin);
		};
		// The id is unguessable, so no call of the orchestrator's can pass for a worker's.
		const caller = `run-${borrower.id}-${randomUUID()}`;
		let watching = watch();
		async function endWatch(mustHaveActed?: boolean): Promise<void> {
			const current = watching;
			watching = Promise.resolve(undefined);
			await (await current)?.(mustHaveActed);
		}
		const asker: Asker = {
			signal,
			run: () => (inFlight.has(caller) ? borrower.run() : undefined),
			async whileAsking(ask) {
				borrower.report({ type: "asking", tool: tool.name, open: true });
				// What the user changes while deciding is not the run's doing.
				await endWatch();
				try {
					return await ask();
				} finally {
					borrower.report({ type: "asking", tool: tool.name, open: false });
					await endWatch();
					if (asker.run() && !signal.aborted) watching = watch();
					await watching;
				}
			},
		};
		let outcome: Outcome | undefined;
		try {
			await watching;
			inFlight.set(caller, borrower);
			outcome = await dialogs.during(asker, () => execute(caller, call));
			return outcome;
		} finally {
			inFlight.delete(caller);
			await endWatch(outcome?.isError === false);
		}
	}

	async function claiming(borrower: Borrower, call: Call): Promise<Outcome> {
		const target = targetOf(call.tool.name, call.args);
		if (!target) return watched(borrower, call, undefined);
		const file = fileKey(target);
		const refused = borrower.refuseFile(file);
		if (refused) return refusal(refused);
		// The claim comes first, so that of two calls at the same moment one is refused.
		borrower.report({ type: "claimed", file, held: true });
		const outcome = await watched(borrower, call, target);
		if (outcome.isError) borrower.report({ type: "claimed", file, held: false });
		return outcome;
	}

	return {
		async call(borrower, call) {
			const { id, tool, args, signal } = call;
			borrower.report({ type: "toolStarted", call: id, detail: describeCall(tool.name, args) });
			const refused = borrower.refuseTool(tool.name);
			const outcome = refused ? refusal(refused) : await claiming(borrower, call);
			const facts = toCallOutcome(outcome);
			const blocked = facts.ran || signal.aborted ? undefined : blockedCall(tool.name, args, facts.text);
			borrower.report({ type: "toolEnded", call: id, command: commandOf(tool.name, args, facts), blocked });
			return outcome;
		},
		borrowerOf: (parentCallId) => inFlight.get(parentCallId?.split("/", 1)[0] ?? ""),
		refuseNested(borrower, name, args) {
			const target = targetOf(name, args);
			return borrower.refuseTool(name) ?? (target && borrower.refuseFile(fileKey(target)));
		},
	};
}
