import { once } from "node:events";
import type { ImageContent } from "@earendil-works/pi-ai";
import { mustAwait } from "../../core/agents/granted-tools.ts";
import { NO_CHANGES } from "../../core/changes/summary.ts";
import type { Message } from "../../core/handoff/conversation.ts";
import { textOf } from "../../core/pi/messages.ts";
import type { CheckResult } from "../../core/runs/events.ts";
import { VERIFY_CALL } from "../../core/runs/live/progress.ts";
import { findRun } from "../../core/runs/state.ts";
import { checkOutcome } from "../../core/tools/call-facts.ts";
import { roleOf } from "../../core/tools/roles.ts";
import type { Tool } from "../../core/tools/tool.ts";
import type { LiveOutput } from "../../core/ui/transcript/blocks.ts";
import { createPlaces } from "../../core/workers/calls/places.ts";
import { NO_SHELL } from "../../core/workers/sentences.ts";
import { grantedTools, workerHost } from "../agents/worker-host.ts";
import type { Job, Worker } from "../delegate/harness.ts";
import { pauseBetweenStages, turnForWorker } from "../event-loop.ts";
import { asInRequest } from "../pi/workers/hook-events.ts";
import type { Transcript } from "../runs/transcripts.ts";
import { createCompactions } from "./compactions.ts";
import { PATH_RULES } from "./local-paths.ts";
import type { RunScope, Services } from "./run-scope.ts";
import type { Follower } from "./session-events.ts";
import { follow } from "./session-events.ts";
import type { WorkerSession } from "./worker-session.ts";
import { createWorkerSession } from "./worker-session.ts";

export interface PiWorker extends Worker {
	readonly liveOutput: () => LiveOutput | undefined;
}

type Opened = WorkerSession & Follower;

const imageBlocks = ({ images = [] }: Message): ImageContent[] => images.map((image) => ({ type: "image", ...image }));

const refusalCount = ({ runs, job }: RunScope): number | undefined => findRun(runs.state(), job.run.id)?.blocked.total;

/** Runs a check as a call of the worker's own shell, and gives its output as the hooks would let a model see it. */
async function runCheck({ scope, session }: WorkerSession, command: string, signal: AbortSignal): Promise<CheckResult> {
	const shell = scope.granted().find((tool) => roleOf(tool) === "shell");
	if (!shell || !session.model) return NO_SHELL;
	const runner = session.extensionRunner;
	const call = { id: VERIFY_CALL, name: shell.name, input: { command } };
	const refusedBefore = refusalCount(scope);
	const { result, isError } = await runner.createToolContext(call.id, signal).executeTool(call.name, call.input);
	const ran = refusalCount(scope) === refusedBefore;
	const outcome = checkOutcome({ ran, isError, text: textOf(result.content), structured: result.structuredContent });
	return {
		outcome,
		output: await asInRequest(runner, session.model, call, { ...result, isError }, () => session.messages),
	};
}

/** Waits for servers that are still connecting, if the agent names their tools and has no script to wait in. */
function serversFor({ parent, job, granted }: RunScope): Promise<unknown> {
	const pending = parent.pi.getPendingNamespaces();
	const needed = pending.filter(({ namespace }) => mustAwait(job.agent, granted(), namespace.name));
	return Promise.allSettled(needed.map(({ ready }) => ready));
}

/** A worker that is a pi session in this process. */
export function startPiWorker(services: Services, job: Job, transcript: Transcript): PiWorker {
	const { parent, gate, changes } = services;
	const compactions = createCompactions(job.signal);
	const stopped = once(job.signal, "abort").then(() => undefined);
	const opening = changes.open(job.run);
	let opened: Opened | undefined;
	let hasMerged = false;

	async function open(): Promise<Opened | undefined> {
		const [workspace, host] = await Promise.all([opening, workerHost(parent, job.agent, gate.situation())]);
		const granted = (): readonly Tool[] => grantedTools(gate.situation(), job.agent, host);
		const { cwd, copy } = workspace;

		const places = createPlaces({ home: parent.ctx.cwd, cwd, copy }, PATH_RULES);
		const scope: RunScope = { ...services, job, workspace, places, transcript, granted, compact: compactions.compact };
		await Promise.race([serversFor(scope), stopped]);
		await turnForWorker();
		if (job.signal.aborted) return undefined;
		const made = await createWorkerSession(scope);
		compactions.bind(made.session);
		opened = { ...made, ...follow(made) };
		return opened;
	}
	const ready = Promise.race([open(), stopped]);
	job.signal.addEventListener("abort", () => opened?.session.abort());

	return {
		transcript: transcript.file,
		liveOutput: () => opened?.liveOutput(),
		async prompt(message) {
			opened?.session.clearQueue();
			const current = await ready;
			await pauseBetweenStages();
			// Others may have been merged since, and a repair must see their work.
			if (hasMerged) await current?.scope.workspace.land();
			if (!current || job.signal.aborted) return { text: "" };
			const answer = await compactions.across(current.ask, message.text, imageBlocks(message));
			const waitsInPlace = job.run.sharedCheck && !job.run.isolate;
			return waitsInPlace ? { ...answer, changed: (await current.scope.workspace.land()).changed } : answer;
		},
		async steer(message) {
			// A failure to open is reported by the first prompt.
			const current = opened ?? (await ready.catch(() => undefined));
			await current?.session.steer(message.text, imageBlocks(message));
		},
		withdrawTools: () => opened?.requests.withdrawTools(),
		verify: async (command, signal) => (opened ? runCheck(opened, command, signal) : NO_SHELL),
		async merge() {
			const landing = await (await opening).land();
			hasMerged = !landing.conflicts?.length;
			return landing;
		},
		async close() {
			const unfinished = opened?.liveOutput().reply;
			if (unfinished) {
				job.report({ type: "responded", text: textOf(unfinished.content), wantsTools: false, failed: true });
			}
			const note = transcript.close();
			opened?.session.dispose();
			const workspace = await opening.catch(() => undefined);
			return { note, changes: (await workspace?.close()) ?? NO_CHANGES };
		},
	};
}
