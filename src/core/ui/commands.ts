import * as E from "fp-ts/lib/Either.js";
import type { Run } from "../runs/run.ts";
import { findLive, findRun, latestOf, liveIds, type Runs } from "../runs/state.ts";
import { count, fold, oneLine } from "../text.ts";

export const SHORTCUT = "alt+a";

export const STOPPED_BY_USER = "the user stopped it";
export const STOPPED_BY_MODEL = "the orchestrator cancelled it";
export const STOPPED_BY_LEAVING = "the user left the conversation, reloaded or quit";
export const NO_RUNS = "No runs in this conversation.";

export const ORCHESTRATOR_WORDS = ["on", "off", "status", "doctor"] as const;
const FLEET_WORDS = ["stop", "steer", "answer", "diff", "undo", "redo", "apply", "discard"] as const;
const ORCHESTRATOR_USAGE = `Usage: /orchestrator [${ORCHESTRATOR_WORDS.join(" | ")}]`;
const FLEET_USAGE =
	"Usage: /fleet [ID | stop ID|all | steer ID TEXT | answer | diff [ID] | undo [ID] | redo | apply ID | discard ID]";
/** Completion offers this many of the latest runs with changes. */
const OFFERED_RUNS = 20;

type FleetWord = (typeof FLEET_WORDS)[number];

interface Say {
	readonly type: "say";
	readonly text: string;
}

export type OrchestratorCommand =
	| Say
	| { readonly type: "status" }
	| { readonly type: "doctor" }
	/** Without `to`, it switches to the other mode. */
	| { readonly type: "switch"; readonly to?: "engaged" | "auto" };

/** Without a run, `diff` and `undo` cover the last prompt. */
export type ChangesCommand =
	| { readonly type: "undo"; readonly run?: Run }
	| { readonly type: "redo" }
	| { readonly type: "apply" | "discard"; readonly run: Run };

export type FleetCommand =
	| Say
	| ChangesCommand
	/** `run` is the one that the user named, or else the one most worth watching. */
	| { readonly type: "view"; readonly run: Run; readonly isNamed: boolean }
	| { readonly type: "diff"; readonly run?: Run }
	| { readonly type: "answer" }
	| { readonly type: "stop"; readonly ids: readonly string[]; readonly text: string }
	| { readonly type: "steer"; readonly id: string; readonly message: string; readonly text: string };

const say = (text: string): Say => ({ type: "say", text });
const stop = (ids: readonly string[]): FleetCommand => ({
	type: "stop",
	ids,
	text: `Stopping ${count(ids.length, "run")}.`,
});
const noSuchRun = (id: string): Say => say(`There is no run ${oneLine(id, 40)} in this conversation.`);

export function parseOrchestratorCommand(args: string): OrchestratorCommand {
	const word = fold(args.trim());
	switch (word) {
		case "":
			return { type: "switch" };
		case "on":
			return { type: "switch", to: "engaged" };
		case "off":
			return { type: "switch", to: "auto" };
		case "status":
		case "doctor":
			return { type: word };
		default:
			return say(ORCHESTRATOR_USAGE);
	}
}

function splitFirstWord(text: string): [word: string, rest: string] {
	const trimmed = text.trim();
	const end = trimmed.search(/\s|$/);
	return [trimmed.slice(0, end), trimmed.slice(end).trim()];
}

function viewCommand(id: string, state: Runs): FleetCommand {
	if (id === "") {
		const run = state.live[0]?.run ?? state.ended.at(-1);
		return run ? { type: "view", run, isNamed: false } : say(NO_RUNS);
	}
	const run = findRun(state, id);
	if (run) return { type: "view", run, isNamed: true };
	return /^\d+$/.test(id) ? noSuchRun(id) : say(FLEET_USAGE);
}

function commandWithoutId(word: FleetWord, dialogWaits: boolean): FleetCommand {
	if (word === "answer") return dialogWaits ? { type: word } : say("No approval is waiting.");
	return word === "diff" || word === "undo" || word === "redo" ? { type: word } : say(FLEET_USAGE);
}

/** A stop or a message is meant for whichever run now continues the named one. */
function commandForLiveRun(named: Run, message: string, state: Runs): FleetCommand {
	const latest = latestOf(state, named.id);
	const live = E.isRight(latest) ? findLive(state, latest.right.id) : undefined;
	if (!live || live.ending) return say(`Run ${named.id} has ended. The orchestrator can continue it.`);
	const { id } = live.run;
	return message === "" ? stop([id]) : { type: "steer", id, message, text: `Queued for run ${id}.` };
}

export function parseFleetCommand(args: string, state: Runs, dialogWaits: boolean): FleetCommand {
	const [first, rest] = splitFirstWord(args);
	const [id, message] = splitFirstWord(rest);
	const word = FLEET_WORDS.find((known) => known === fold(first));
	if (!word) return rest === "" ? viewCommand(first, state) : say(FLEET_USAGE);
	if (id === "") return commandWithoutId(word, dialogWaits);

	const takesMessage = word === "steer";
	const hasMessage = message !== "";
	if (word === "answer" || word === "redo" || takesMessage !== hasMessage) return say(FLEET_USAGE);
	if (word === "stop" && fold(id) === "all") return stop(liveIds(state));
	const run = findRun(state, id);
	if (!run) return noSuchRun(id);
	return word === "stop" || word === "steer" ? commandForLiveRun(run, message, state) : { type: word, run };
}

/** Everything that can follow `/fleet `. */
export function fleetCompletions(state: Runs): string[] {
	const latestIds = (runs: readonly Run[]): string[] =>
		runs
			.slice(-OFFERED_RUNS)
			.map(({ id }) => id)
			.reverse();
	const live = liveIds(state);
	const held = latestIds(state.ended.filter(({ changes }) => changes?.held));
	const changed = state.ended.filter(({ changes }) => changes?.undo || changes?.held);
	const targets: Record<FleetWord, readonly string[]> = {
		stop: ["all", ...live],
		steer: live,
		answer: [],
		diff: [...live, ...latestIds(changed)],
		undo: latestIds(changed.filter(({ changes, undone }) => !undone && !changes?.held)),
		redo: [],
		apply: held,
		discard: held,
	};
	return FLEET_WORDS.flatMap((word) => [word, ...targets[word].map((id) => `${word} ${id}`)]);
}

/** The options that continue `typed` by no more than a word. Nothing is offered for a finished one, so Enter sends it. */
export function complete(options: readonly string[], typed: string): string[] {
	if (options.includes(typed)) return [];
	return options.filter((option) => option.startsWith(typed) && !option.includes(" ", typed.length));
}

export const leavingQuestion = (state: Runs): [title: string, message: string] => [
	`Stop ${count(state.live.length, "live run")}?`,
	"Runs end when you leave this conversation or branch. What they have done so far is kept here.",
];
