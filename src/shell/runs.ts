import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { STOPPED_BY_LEAVING } from "../core/commands.ts";
import { restoreRuns, toRecord } from "../core/records.ts";
import { formatResult, type Result, refused, withOverflowNote } from "../core/result.ts";
import type { Run } from "../core/run.ts";
import { liveIds, noRuns, type Report, type RunsEffect, reduceRuns } from "../core/runs.ts";
import { errorText } from "../core/text.ts";
import { DELEGATE } from "../core/tool.ts";
import { type Crew, createCrew, type RunsPort } from "./crew.ts";
import type { Dialogs } from "./dialogs.ts";
import type { Engagement } from "./engagement.ts";
import { notify, type Parent } from "./parent.ts";
import { attempt } from "./paths.ts";
import { createStore } from "./store.ts";
import { recoverRun } from "./transcript.ts";

export const RUN_ENTRY = "orchestrator-run";
export const RESULT_MESSAGE = "orchestrator-result";
const TICK_MS = 100;

export interface RunsHost extends RunsPort {
	readonly crew: Crew;
	/** Sends the events that `begin` makes for a new call, and resolves to that call's result. */
	readonly call: (begin: (call: string) => void, signal: AbortSignal | undefined) => Promise<Result>;
	/** Hands the orchestrator any results that are due. True if there were some. */
	readonly deliver: (quietly?: boolean) => boolean;
	/** Resolves at the next tick or the next end of a run. */
	readonly nextChange: () => Promise<void>;
	/** Ends and awaits every run, and leaves their results in the conversation. */
	readonly endAll: () => Promise<void>;
	/** Takes up the runs recorded on the current branch. */
	readonly restore: (branched: boolean) => void;
}

function resultOf(report: Report): Result {
	const result = formatResult(report);
	if (result.overflow === undefined) return result;
	const file = join(tmpdir(), `pi-delegate-${randomUUID()}.txt`);
	try {
		writeFileSync(file, result.overflow, { mode: 0o600 });
		return { ...result, text: withOverflowNote(result.text, { file }) };
	} catch (error) {
		return { ...result, text: withOverflowNote(result.text, { error: errorText(error) }) };
	}
}

function storedIn(entry: SessionEntry): unknown {
	if (entry.type === "custom" && entry.customType === RUN_ENTRY) return entry.data;
	if (entry.type === "custom_message" && entry.customType === RESULT_MESSAGE) return entry.details;
	const isResult =
		entry.type === "message" && entry.message.role === "toolResult" && entry.message.toolName === DELEGATE;
	return isResult && "details" in entry.message ? entry.message.details : undefined;
}

/** Carries out the runs reducer's effects in pi, and keeps its clock. */
export function createRunsHost(
	parent: Parent,
	engagement: Engagement,
	dialogs: Dialogs,
	onChange: () => void,
	undoDir?: string,
): RunsHost {
	const { pi, ctx } = parent;
	const replies = new Map<string, (result: Result) => void>();
	const store = createStore(noRuns(1), reduceRuns, perform);
	const port: RunsPort = { state: () => store.state, send };
	const crew = createCrew(parent, engagement, dialogs, port, undoDir);
	let change = Promise.withResolvers<void>();
	let ticking = false;
	let leaving = false;
	let warned = false;

	function record(run: Run): void {
		try {
			pi.appendEntry(RUN_ENTRY, toRecord(run));
		} catch (error) {
			if (!warned)
				attempt(() => notify(ctx, `Runs go on, but will not be there after a restart: ${errorText(error)}`, "warning"));
			warned = true;
		}
	}

	function perform(effect: RunsEffect): void {
		if (effect.type === "record") record(effect.run);
		else if (effect.type === "reply") replies.get(effect.call)?.(resultOf(effect));
		else if (effect.type === "refuse") replies.get(effect.call)?.(refused(effect.reason));
		else if (effect.type !== "deliver") crew.perform(effect);
		else {
			const { text, details } = resultOf(effect);
			// Without a turn to trigger, pi adds the message itself. Its steering queue would lose it on Esc.
			pi.sendMessage(
				{ customType: RESULT_MESSAGE, content: text, display: true, details },
				{ triggerTurn: effect.wake && ctx.isIdle() },
			);
		}
	}

	function announce(): void {
		change.resolve();
		change = Promise.withResolvers();
	}

	function tick(): void {
		const isIdle = attempt(() => ctx.isIdle());
		// An SDK host can dispose of its session without saying so. pi then throws at every call.
		if (isIdle === undefined) {
			send({ type: "cancelled", ids: liveIds(store.state), reason: STOPPED_BY_LEAVING });
			return;
		}
		ticking = false;
		send({ type: "ticked" });
		if (isIdle && !leaving) deliver();
		onChange();
		announce();
	}

	function send(event: Parameters<RunsPort["send"]>[0]): void {
		const before = store.state;
		store.dispatch({ ...event, at: Date.now() });
		const { live, owed, ended } = store.state;
		if (!ticking && live.length + owed.length > 0) {
			ticking = true;
			setTimeout(tick, TICK_MS);
		}
		if (ended !== before.ended) announce();
		if ((live.length === 0) !== (before.live.length === 0)) attempt(onChange);
	}

	function deliver(quietly = false): boolean {
		const { owed } = store.state;
		if (owed.length > 0) send({ type: "listening", quietly });
		return store.state.owed !== owed;
	}

	return {
		...port,
		crew,
		deliver,
		nextChange: () => change.promise,
		async call(begin, signal) {
			const call = randomUUID();
			const { promise, resolve } = Promise.withResolvers<Result>();
			const interrupt = (): void => send({ type: "interrupted", call });
			replies.set(call, resolve);
			store.state = { ...store.state, maxConcurrency: engagement.situation().config.maxConcurrency };
			signal?.addEventListener("abort", interrupt);
			begin(call);
			if (signal?.aborted) interrupt();
			const result = await promise;
			signal?.removeEventListener("abort", interrupt);
			replies.delete(call);
			return result;
		},
		async endAll() {
			leaving = true;
			send({ type: "cancelled", ids: liveIds(store.state), reason: STOPPED_BY_LEAVING });
			while (store.state.live.length > 0) await change.promise;
			deliver(true);
			leaving = false;
		},
		restore(branched) {
			const { sessionManager } = ctx;
			const stored = (entries: SessionEntry[]): unknown[] => entries.map(storedIn).filter(Boolean);
			const history = { branch: stored(sessionManager.getBranch()), everywhere: stored(sessionManager.getEntries()) };
			const { state, cutOff } = restoreRuns(store.state.maxConcurrency, { ...history, branched, recover: recoverRun });
			store.state = state;
			for (const run of cutOff) record(run);
			deliver(true);
		},
	};
}
