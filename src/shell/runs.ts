import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { STOPPED_BY_LEAVING } from "../core/commands.ts";
import { restoreRuns } from "../core/records.ts";
import { formatResult, givenContext, type Result, refused, withOverflowNote } from "../core/result.ts";
import { liveIds, noRuns, type Report, type RunsEffect, reduceRuns } from "../core/runs.ts";
import { errorText } from "../core/text.ts";
import { type Crew, createCrew, type RunsPort } from "./crew.ts";
import type { Dialogs } from "./dialogs.ts";
import type { Engagement } from "./engagement.ts";
import { createJournal, RESULT_MESSAGE, storedIn } from "./journal.ts";
import { type Parent, textOf } from "./parent.ts";
import { attempt } from "./paths.ts";
import { isFree } from "./pi-internals.ts";
import { createStore } from "./store.ts";
import { recoverRun } from "./transcript.ts";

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

function resultOf(report: Report, { session }: Parent): Result {
	const context = report.repeats.length > 0 ? session.messages : [];
	const texts = context.map((message) => ("content" in message ? textOf(message.content) : ""));
	const result = formatResult(givenContext(report, texts));
	if (result.overflow === undefined) return result;
	const file = join(tmpdir(), `pi-delegate-${randomUUID()}.txt`);
	try {
		writeFileSync(file, result.overflow, { mode: 0o600 });
		return { ...result, text: withOverflowNote(result.text, { file }) };
	} catch (error) {
		return { ...result, text: withOverflowNote(result.text, { error: errorText(error) }) };
	}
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
	const journal = createJournal(parent);
	const crew = createCrew({ parent, engagement, dialogs, runs: port, journal }, undoDir);
	let change = Promise.withResolvers<void>();
	let ticking = false;
	let leaving = false;

	function perform(effect: RunsEffect): void {
		if (effect.type === "record") journal.run(effect.run);
		else if (effect.type === "reply") replies.get(effect.call)?.(resultOf(effect, parent));
		else if (effect.type === "refuse") replies.get(effect.call)?.(refused(effect.reason));
		else if (effect.type !== "deliver") crew.perform(effect);
		else {
			const { text, details } = resultOf(effect, parent);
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
		const isIdle = attempt(() => isFree(parent));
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
		if (journal.catchUp() && owed.length > 0) send({ type: "listening", quietly });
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
			const history = {
				branch: storedIn(sessionManager.getBranch()),
				everywhere: storedIn(sessionManager.getEntries()),
			};
			const { state, cutOff } = restoreRuns(store.state.maxConcurrency, { ...history, branched, recover: recoverRun });
			store.state = state;
			for (const run of cutOff) journal.run(run);
			deliver(true);
		},
	};
}
