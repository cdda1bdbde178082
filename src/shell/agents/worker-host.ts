import { randomUUID } from "node:crypto";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { ToolDefinition } from "@earendil-works/pi-coding-agent";
import type { Agent } from "../../core/agents/agent.ts";
import { ENFORCING, searchIfLocal, type WorkerHost, workerTools } from "../../core/agents/granted-tools.ts";
import { cached, remembered } from "../../core/caches.ts";
import type { Situation } from "../../core/gate/projection.ts";
import { textOf } from "../../core/pi/messages.ts";
import type { Tool } from "../../core/tools/tool.ts";
import type { Parent } from "../pi/parent.ts";

const PROBE_MS = 2000;
const READING_LOCALLY: WorkerHost = { ...ENFORCING, readsLocalFiles: true };
const probes = new WeakMap<ToolDefinition, Promise<boolean>>();

/** Has the tool read a new file. A reader that works on another machine cannot know what is in it. */
async function readsLocalFiles({ session }: Parent, read: ToolDefinition): Promise<boolean> {
	const folder = await mkdtemp(join(tmpdir(), "pi-orchestrator-probe-"));
	try {
		const path = join(folder, "probe.txt");
		const token = randomUUID();
		await writeFile(path, `${token}\n`);
		// The user did not ask for this call, so it has no way to ask them anything.
		const ctx = Object.create(session.extensionRunner.createContext(), {
			cwd: { value: folder },
			hasUI: { value: false },
			ui: { value: undefined },
		});
		const reading = read.execute(randomUUID(), { path }, AbortSignal.timeout(PROBE_MS), undefined, ctx);
		const result = await Promise.race([reading, sleep(PROBE_MS, undefined, { ref: false })]);
		return textOf(result?.content).includes(token);
	} finally {
		await rm(folder, { recursive: true, force: true });
	}
}

/** Whether the session's `read` reads this machine's files. It is tried once. */
export function isReaderLocal(parent: Parent): Promise<boolean> {
	const read = parent.session.getToolDefinition("read");
	if (!read) return Promise.resolve(false);
	return cached(probes, read, () => readsLocalFiles(parent, read).catch(() => false));
}

/** What pi can do for a worker. An extension's `read` is tried once, and only if an agent's search depends on it. */
export async function workerHost(
	parent: Parent,
	agent: Agent,
	{ config, tools }: Pick<Situation, "config" | "tools">,
): Promise<WorkerHost> {
	if (searchIfLocal(agent, config, tools).length === 0) return ENFORCING;
	return (await isReaderLocal(parent)) ? READING_LOCALLY : ENFORCING;
}

const grants = remembered(({ config, tools }: Situation) =>
	remembered((agent: Agent) => remembered((host: WorkerHost) => workerTools(agent, config, tools, host))),
);

/** An agent's tools, which its runs share for as long as the situation lasts. */
export const grantedTools = (situation: Situation, agent: Agent, host: WorkerHost): readonly Tool[] =>
	grants(situation)(agent)(host);
