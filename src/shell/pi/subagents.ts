import { AsyncLocalStorage } from "node:async_hooks";
import { attempt } from "../attempt.ts";
import { processWide } from "../process-wide.ts";
import type { Parent } from "./parent.ts";
import { wrapMethod } from "./wrap-method.ts";

// pi has no notion of a subagent, and no event around an extension's code. So the runner's ways into that code are
// wrapped, and leave two marks: one in the async context for sessions, and one in the environment for processes.

/** Holds the id of the process whose subagents are exempt. */
const VARIABLE = "PI_ORCHESTRATOR_PARENT";

const HOOK_EMITTERS = [
	"emit",
	"emitBeforeAgentStart",
	"emitBoundary",
	"emitContext",
	"emitInput",
	"emitMessageEnd",
	"emitToolCall",
	"emitToolResult",
] as const;

interface Marks {
	/** In an extension's code, says whether the session that called it exempts its subagents. */
	readonly caller: AsyncLocalStorage<() => boolean>;
	readonly isChildProcess: boolean;
}

/** A terminal that outlives pi keeps the variable, so it counts only while that pi runs. */
function hasLiveParent(): boolean {
	const pid = Number(process.env[VARIABLE]);
	return pid > 0 && pid !== process.pid && attempt(() => process.kill(pid, 0)) === true;
}

const marks = (): Marks =>
	processWide("subagents", () => ({ caller: new AsyncLocalStorage(), isChildProcess: hasLiveParent() }));

export const isSubagentProcess = (): boolean => marks().isChildProcess;

/** Whether the code that is running now was called by an extension of a session that exempts its subagents. */
export const isSubagentSession = (): boolean => marks().caller.getStore()?.() ?? false;

function markProcesses(isExempt: boolean): void {
	if (isExempt) process.env[VARIABLE] = String(process.pid);
	else delete process.env[VARIABLE];
}

/** Call before a worker's tool runs. It does not pass through the parent's runner, and `!` may have lifted the mark. */
export const markWorkersProcesses = (): void => markProcesses(true);

/** Marks what other extensions' tools, commands and hooks start, for as long as `exempts` says so. */
export function markSubagents({ pi, session }: Parent, exempts: () => boolean): void {
	const { caller } = marks();
	const runner = session.extensionRunner;

	// What follows /new or /reload is this session's successor, even where an extension's command asked for it.
	let hasEnded = false;
	pi.on("session_shutdown", () => {
		hasEnded = true;
	});
	const isExempt = (): boolean => !hasEnded && exempts();

	const marking =
		(emit: (...args: never[]) => Promise<unknown>) =>
		(...args: never[]) => {
			if (!session.isBashRunning) markProcesses(isExempt());
			return caller.run(isExempt, emit, ...args);
		};
	for (const name of HOOK_EMITTERS) wrapMethod(runner, name, (emit) => marking(emit) as typeof emit);
	// pi makes a tool's context just before it calls the tool.
	wrapMethod(runner, "createToolContext", (create) => (...args) => {
		markProcesses(isExempt());
		caller.enterWith(isExempt);
		return create(...args);
	});
	wrapMethod(runner, "getCommand", (getCommand) => (name) => {
		const command = getCommand(name);
		if (!command) return undefined;
		const handler: typeof command.handler = (...args) => {
			markProcesses(isExempt());
			return caller.run(isExempt, () => command.handler(...args));
		};
		return { ...command, handler };
	});
	// A pi that the user starts with `!pi` is nobody's subagent.
	wrapMethod(runner, "emitUserBash", (emit) => (event) => emit(event).finally(() => markProcesses(false)));
}

export const subagentMarksWork = ({ session }: Parent): boolean =>
	typeof session.isBashRunning === "boolean" &&
	([...HOOK_EMITTERS, "createToolContext", "getCommand", "emitUserBash"] as const).every(
		(name) => typeof session.extensionRunner[name] === "function",
	);
