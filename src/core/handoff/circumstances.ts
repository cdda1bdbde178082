import type { LiveRun } from "../runs/live/live-run.ts";
import type { Run } from "../runs/run.ts";
import type { Runs } from "../runs/state.ts";
import { findRun } from "../runs/state.ts";
import { inert, listFirst, oneLine } from "../text.ts";
import { quoted } from "./frames.ts";
import { startOf } from "./passage.ts";

const LISTED_SIBLINGS = 16;

/** The run whose context this one starts from. One that never started has none. */
export function continuedRun({ continues }: Run, state: Runs): Run | undefined {
	const named = findRun(state, continues);
	return named?.startedAt === undefined ? undefined : named;
}

/** The tasks of the other runs of its call, and of those of other calls that are live. */
export function siblingLines({ run, batch }: LiveRun, state: Runs): string[] {
	const isChain = findRun(state, batch[1])?.after !== undefined;
	const ofOtherCalls = state.live.flatMap((other) => (other.batch[0] === batch[0] ? [] : other.run.id));
	const others = [...(isChain ? [] : batch.filter((id) => id !== run.id)), ...ofOtherCalls];
	if (others.length === 0) return [];
	const lineFor = (id: string): string => `- ${oneLine(startOf(findRun(state, id)?.task ?? "", 160))}`;
	return [
		"Other workers are doing these tasks now. Keep to your own.",
		quoted("the other tasks", listFirst(others, LISTED_SIBLINGS, lineFor, "\n")),
	];
}

/** The instructions that came with a continued worker's last task, and have been withdrawn since. */
function withdrawals({ run, conversation }: LiveRun, state: Runs): string[] {
	if (run.withoutBackground) return [];
	const continued = continuedRun(run, state);
	const until = continued?.startedAt ?? 0;
	const since = findRun(state, continued?.continues)?.startedAt ?? 0;
	return (conversation?.withdrawn ?? [])
		.filter(({ at }) => since < at && at <= until)
		.map(({ from }) => `What was quoted from "${inert(oneLine(from, 80))}" no longer holds.`);
}

/** What the worker should know of its own run. */
export function circumstances(live: LiveRun, state: Runs): string[] {
	const { run } = live;
	const when = run.sharedCheck ? "all workers have" : "you have";
	const continued = continuedRun(run, state);
	const lines = [
		continued?.undone && "The user has undone your last changes, so the files are as they were before them.",
		run.isolate && "You work in a private copy of the project. Stay inside it.",
		run.verify && `When ${when} answered, \`${inert(run.verify)}\` is run for you. Do not run it yourself.`,
		run.reply && "Your answer goes straight to the user.",
		!run.reply && continued?.reply && "This time your answer goes to the orchestrator.",
	];
	return [...withdrawals(live, state), ...lines.filter((line) => typeof line === "string")];
}
