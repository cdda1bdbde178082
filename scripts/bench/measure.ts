import { setTimeout as sleep } from "node:timers/promises";
import { peakMB } from "./memory.ts";
import { median } from "./report.ts";
import { withSession } from "./session.ts";

const ONE_TASK = { count: 1, warmUps: 3, timed: 5 };
const EIGHT_TASKS = { count: 8, warmUps: 1, timed: 3 };
// Keeps one round trip's clean-up out of the next one's time.
const PAUSE_MS = 100;

async function warmMs(session, { count, warmUps, timed }) {
	const times = [];
	while (times.length < warmUps + timed) {
		await sleep(PAUSE_MS);
		times.push((await session.roundTrip(count)).ms);
	}
	return median(times.slice(warmUps));
}

export const measureStart = (subject) => withSession(subject, ({ startMs }) => startMs);

export const measureTasks = (subject) =>
	withSession(subject, async (session) => ({
		one: await warmMs(session, ONE_TASK),
		eight: await warmMs(session, EIGHT_TASKS),
	}));

/** In a pi of its own, since sampling would slow the timed round trips. */
export const measureMemory = (subject) =>
	withSession(subject, ({ pid, roundTrip }) => peakMB(pid, () => roundTrip(EIGHT_TASKS.count)));

export const captureRequests = (subject) =>
	withSession(subject, async ({ roundTrip, root }) => {
		const { parentRequest, workerRequest } = await roundTrip(1);
		return {
			system: parentRequest.system.replaceAll(root, ""),
			tools: parentRequest.body.tools,
			workerBytes: Buffer.byteLength(workerRequest?.raw ?? ""),
		};
	});

/** The declarations and prompt lines that `baseline` lacks. Tools that a contender hides earn it no credit. */
export function ownBytes({ system, tools }, baseline, policy) {
	const knownTools = new Set(baseline.tools.map((tool) => tool.function.name));
	const knownLines = new Set(baseline.system.split("\n"));
	const declarations = tools.filter((tool) => !knownTools.has(tool.function.name)).map((tool) => JSON.stringify(tool));
	const prompt = policy ? system.match(policy) : system.split("\n").filter((line) => !knownLines.has(line));
	if (!prompt) throw new Error(`The system prompt has nothing that matches ${policy}`);
	return Buffer.byteLength(declarations.join("") + prompt.join("\n"));
}
