import { existsSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import type { AgentMessage } from "@earendil-works/pi-agent-core";
import { convertToLlm } from "@earendil-works/pi-coding-agent";
import { ENFORCING } from "../../core/agents/granted-tools.ts";
import { isWithin } from "../../core/changes/real-paths.ts";
import { notAFolder } from "../../core/delegate/tasks.ts";
import { conversationIn } from "../../core/pi/conversation-items.ts";
import { RESULT_MESSAGE, storedIn } from "../../core/pi/entries.ts";
import { textOf } from "../../core/pi/messages.ts";
import { restoreRuns } from "../../core/runs/records.ts";
import { DELEGATE, namesOf } from "../../core/tools/tool.ts";
import { attempt } from "../attempt.ts";
import { topFolderOf } from "../changes/watch/repository.ts";
import type { Delegator } from "../delegate/delegator.ts";
import { createDelegator } from "../delegate/delegator.ts";
import type { Harness } from "../delegate/harness.ts";
import { systemClock } from "../delegate/harness.ts";
import type { OrchestratorRequests } from "../handoff/orchestrator-requests.ts";
import { asOnDisk, canBeWrittenIn, expandPath } from "../paths.ts";
import { keepUnseen } from "../pi/handoff/unseen-entries.ts";
import { isFree } from "../pi/internals.ts";
import type { Parent } from "../pi/parent.ts";
import { asTypedMessage } from "../pi/workers/hook-events.ts";
import type { Services } from "../workers/run-scope.ts";
import type { WorkerPool } from "../workers/worker-pool.ts";
import { recoverRun } from "./transcripts.ts";

/** The delegator of a pi session. */
export interface RunsService extends Delegator {
	/** Sends a live run what the user typed for it. */
	readonly steer: (id: string, text: string) => Promise<void>;
	/** Takes up the runs recorded on the current branch. */
	readonly restore: (branched: boolean) => void;
}

/** A folder of the project gets a relative path, so that a run continued in a copy of the project works in that copy. */
function findFolder({ ctx }: Parent, cwd: string): { path: string } | { error: string } {
	const path = asOnDisk(expandPath(cwd, ctx.cwd));
	if (!attempt(() => statSync(path).isDirectory())) return { error: notAFolder(path) };
	return { path: isWithin(topFolderOf(ctx.cwd), path) ? `./${relative(ctx.cwd, path)}` : path };
}

function textForModel(message: AgentMessage): string | undefined {
	const [sent] = convertToLlm([message]);
	return sent && textOf(sent.content);
}

/** The file is not emptied first: a worker may be reading it, and some disks would then write it out at once. */
function overwrite(file: string, bytes: Buffer): void {
	writeFileSync(file, bytes, { flag: existsSync(file) ? "r+" : "w", mode: 0o600 });
	truncateSync(file, bytes.length);
}

/** pi as a harness of the library. */
function piHarness(
	{ parent, gate, changes, journal }: Services,
	workers: WorkerPool,
	requests: OrchestratorRequests,
): Harness {
	const { pi, ctx, session } = parent;
	const kept = new Map<string, string>();
	return {
		clock: systemClock,
		startWorker: workers.start,
		record: journal.run,
		apply: changes.applyForModel,
		situation() {
			const { situation, problems, models } = gate.checkup();
			const own = { findFolder: (cwd: string) => findFolder(parent, cwd), canIsolate: true, workerHost: ENFORCING };
			return { ...situation, problems, models, ...own };
		},
		conversation: () => ({
			...conversationIn(requests.latest(), session.messages, textForModel),
			toolNames: namesOf(gate.situation().tools.filter(({ builtin, name }) => !builtin && name !== DELEGATE)),
			folder: canBeWrittenIn(changes.conversationFolder) ? changes.conversationFolder : undefined,
		}),
		context: () => session.messages.map((message) => ("content" in message ? textOf(message.content) : "")),
		keep({ name, content, encoding }) {
			changes.makeConversationFolder();
			const file = join(changes.conversationFolder, name);
			// Every brief of a wide call brings the same files.
			if (kept.get(file) !== content || !existsSync(file)) overwrite(file, Buffer.from(content, encoding));
			kept.set(file, content);
			return file;
		},
		presence() {
			// An SDK host can dispose of its session without saying so. pi then throws at every call.
			const isIdle = attempt(() => isFree(parent));
			if (isIdle === undefined) return "gone";
			if (journal.isBehind()) return "unreachable";
			return isIdle ? "idle" : "busy";
		},
		deliver({ text, details }, wake) {
			// Without a turn to trigger, pi adds the message itself. Its steering queue would lose it on Esc.
			const message = { customType: RESULT_MESSAGE, content: text, display: true, details };
			pi.sendMessage(message, { triggerTurn: wake && ctx.isIdle() });
		},
	};
}

export function createRunsService(
	services: Services,
	workers: WorkerPool,
	requests: OrchestratorRequests,
): RunsService {
	const { ctx, session } = services.parent;
	const delegator = createDelegator(piHarness(services, workers, requests), services.runs);
	return {
		...delegator,
		async steer(id, typed) {
			const text = await asTypedMessage(session.extensionRunner, typed);
			if (text === undefined) return;
			delegator.send({ type: "progressed", id, progress: { type: "steered", from: "user", text } });
		},
		restore(branched) {
			attempt(() => keepUnseen(session));
			const branch = storedIn(ctx.sessionManager.getBranch());
			const everywhere = storedIn(ctx.sessionManager.getEntries());
			const history = { branch, everywhere, branched, recover: recoverRun };
			delegator.send({ type: "restored", ...restoreRuns(delegator.state().maxConcurrency, history) });
			delegator.deliver(true);
		},
	};
}
