import { once } from "node:events";
import { join } from "node:path";
import type { Usage } from "@earendil-works/pi-ai";
import type { Agent } from "../core/agent.ts";
import type { Situation } from "../core/projection.ts";
import { findAgent } from "../core/request.ts";
import type { Run } from "../core/run.ts";
import type { Progress, WorkerEffect } from "../core/run-progress.ts";
import { claimRefusal, findLive, findRun, type Runs, type RunsEvent } from "../core/runs.ts";
import type { Tool } from "../core/tool.ts";
import { mustAwait, notPermitted, workerTools } from "../core/worker-tools.ts";
import { type Borrower, createLender, type Lender } from "./borrow.ts";
import type { Dialogs } from "./dialogs.ts";
import type { Engagement } from "./engagement.ts";
import type { Journal } from "./journal.ts";
import { ownTurn } from "./pace.ts";
import type { Parent } from "./parent.ts";
import { agentDirOf } from "./pi-internals.ts";
import { scratchFolder } from "./scratch.ts";
import { lastResult } from "./store.ts";
import { createTranscripts, type Transcripts } from "./transcript.ts";
import { createUndoStore, type UndoStore } from "./undo-store.ts";
import { createWatcher, type Watcher } from "./watcher.ts";
import { startWorker, type Worker } from "./worker.ts";
import { createWorkerSession } from "./worker-session.ts";
import type { Toolbox } from "./worker-tools.ts";

type WithoutTime<Event> = Event extends unknown ? Omit<Event, "at"> : never;

export interface RunsPort {
	readonly state: () => Runs;
	/** Stamps the event with the time. */
	readonly send: (event: WithoutTime<RunsEvent>) => void;
}

/** The workers of one session, and what they share. */
export interface Crew {
	readonly perform: (effect: WorkerEffect | { type: "start"; run: Run }) => void;
	readonly liveText: (id: string) => string;
	readonly lender: Lender;
	readonly watcher: Watcher;
	readonly transcripts: Transcripts;
	readonly undoStore: UndoStore;
}

interface Needs {
	readonly parent: Parent;
	readonly engagement: Engagement;
	readonly dialogs: Dialogs;
	readonly runs: RunsPort;
	readonly journal: Journal;
}

export function createCrew({ parent, engagement, dialogs, runs, journal }: Needs, undoDir?: string): Crew {
	const { session, ctx } = parent;
	const workers = new Map<string, Worker>();
	const transcripts = createTranscripts(parent);
	const undoStore = createUndoStore(
		undoDir ?? (session.sessionFile ? join(agentDirOf(parent), "orchestrator", "undo") : scratchFolder(parent)),
	);
	const userRanSince = (time: number): boolean =>
		session.isBashRunning ||
		session.hasPendingBashMessages ||
		(session.messages.findLast(({ role }) => role === "bashExecution")?.timestamp ?? 0) >= time;
	const watcher = createWatcher(ctx.cwd, undoStore, userRanSince);
	const lender = createLender(parent, watcher, dialogs);

	function start(run: Run): Worker {
		const { id } = run;
		const agent = findAgent(engagement.fleet(), run.agent);
		const report = (progress: Progress): void => runs.send({ type: "progressed", id, progress });
		function spend(
			usage: Usage,
			provider = run.model?.split("/")[0] ?? "",
			model = run.model?.slice(provider.length + 1) ?? "",
		): void {
			if (usage.totalTokens === 0 && usage.cost.total === 0) return;
			report({ type: "spent", tokens: usage.totalTokens, cost: usage.cost.total });
			journal.usage({ kind: "delegate", provider, model, usage, note: `run ${id}` });
		}
		const toolsIn = lastResult(({ config, tools }: Situation) => (agent ? workerTools(agent, config, tools) : []));
		const granted = (): Tool[] => toolsIn(engagement.situation());
		const borrower: Borrower = {
			id,
			report,
			spend,
			run: () => findLive(runs.state(), id)?.run,
			refuseTool: (name) =>
				borrower.run() && granted().some((tool) => tool.name === name) ? undefined : notPermitted(name),
			refuseFile: (key) => claimRefusal(runs.state(), id, key),
		};
		const toolbox: Toolbox = { granted, call: (call) => lender.call(borrower, call) };
		return startWorker({
			run,
			toolbox,
			report,
			spend,
			async open(signal) {
				if (!agent) throw new Error(`the agent ${run.agent} is gone`);
				const transcript = transcripts.open(run, findRun(runs.state(), run.continues));
				runs.send({ type: "opened", id, transcript: transcript.file });
				await Promise.race([connecting(agent, granted()), once(signal, "abort")]);
				await ownTurn();
				return { transcript, session: await createWorkerSession(parent, run, agent, transcript.manager, toolbox) };
			},
		});
	}

	/** Waits for servers that are still connecting, if the agent names their tools and has no script to wait in. */
	function connecting(agent: Agent, tools: readonly Tool[]): Promise<unknown> {
		const pending = parent.pi.getPendingNamespaces().filter(({ namespace }) => mustAwait(agent, tools, namespace.name));
		return Promise.allSettled(pending.map(({ ready }) => ready));
	}

	async function close(id: string): Promise<void> {
		const note = await workers.get(id)?.close();
		workers.delete(id);
		runs.send({ type: "closed", id, note, changes: await watcher.finish(id) });
	}

	return {
		lender,
		watcher,
		transcripts,
		undoStore,
		liveText: (id) => workers.get(id)?.liveText() ?? "",
		perform(effect) {
			if (effect.type === "start") workers.set(effect.run.id, start(effect.run));
			else if (effect.type === "close") close(effect.id);
			else if (effect.type === "verify") workers.get(effect.id)?.verify(effect.command);
			else workers.get(effect.id)?.[effect.type](effect.text);
		},
	};
}
