import * as E from "fp-ts/lib/Either.js";
import type { Agent } from "./agent.ts";
import type { ConfigProblem } from "./config.ts";
import type { Fleet } from "./fleet.ts";
import { keepRule } from "./keep-list.ts";
import { unmatched } from "./matcher.ts";
import { chooseModel, type Models } from "./models.ts";
import { describeFleet } from "./policy.ts";
import { obstacle, project, type Situation } from "./projection.ts";
import { headline } from "./receipt.ts";
import { findAgent } from "./request.ts";
import { detailsOf, formatResult, type Result } from "./result.ts";
import type { Run } from "./run.ts";
import { allRuns, findRun, type Runs } from "./runs.ts";
import { clip, count, fold, formatCost, inert, listOf, oneLine } from "./text.ts";
import { byName, namesOf, type Tool } from "./tool.ts";
import { workerTools } from "./worker-tools.ts";

const LISTED_RUNS = 20;

const sum = (runs: readonly Run[], pick: (run: Run) => number): number =>
	runs.reduce((total, run) => total + pick(run), 0);

/** Every live run and the latest ended ones. */
export const recentRuns = (state: Runs): Run[] => allRuns(state, Math.max(0, state.ended.length - LISTED_RUNS));

/** The answer to `action: "status"`. */
export function statusForModel(
	{ fleet, config, tools }: Situation,
	state: Runs,
	ids?: readonly string[],
	search = "",
): Result {
	const runs = ids ? ids.flatMap((id) => findRun(state, id) ?? []) : recentRuns(state);
	const lines = runs.map(
		(run) =>
			`${headline(run, 80)} · ${count(run.toolCalls, "tool call")} · ${formatCost(run.cost)} · ${oneLine(run.task, 50)}`,
	);
	const words = fold(search).split(/\s+/);
	const found = fleet.filter(({ name, description }) =>
		words.every((word) => fold(`${name} ${description}`).includes(word)),
	);
	const agents =
		found.length > 0 || !search ? describeFleet(found, config, tools, 30_000) : "No agent matches those words.";
	const text = `${clip(inert(lines.join("\n")), 20_000) || "No runs yet."}\n${agents}`;
	return { text, isError: false, details: { ...detailsOf(runs), listing: true } };
}

/** `/orchestrator status`. */
export function statusForUser(situation: Situation, state: Runs): string {
	const { label, engaged, active } = project(situation);
	const runs = allRuns(state);
	const breakdown = (key: (run: Run) => string): string[] =>
		[...Map.groupBy(runs, key)].map(
			([name, group]) => `  ${name}: ${count(group.length, "run")}, ${formatCost(sum(group, ({ cost }) => cost))}`,
		);
	const statuses = [...Map.groupBy(runs, ({ status }) => status)].map(([status, group]) => `${group.length} ${status}`);
	// pi estimates four characters a token too.
	const returned = sum(state.ended, (run) => Math.ceil(formatResult({ runs: [run], repeats: [] }).text.length / 4));
	const usage = [
		`Runs: ${statuses.join(", ")} · ${formatCost(sum(runs, ({ cost }) => cost))}`,
		"By agent:",
		...breakdown(({ agent }) => agent),
		"By model:",
		...breakdown(({ model }) => model ?? "unknown"),
		`Tokens: workers consumed ${sum(runs, ({ tokens }) => tokens)} and returned about ${returned}`,
	];
	const tools = engaged ? `Active tools: ${listOf(active.slice(0, 30), active.length)}` : (obstacle(situation) ?? []);
	return [label, tools, runs.length > 0 ? usage : "No runs in this conversation."].flat().join("\n");
}

export interface ToolRow {
	readonly name: string;
	readonly state: string;
	readonly why: string;
}

/** Every tool under its owner, for `/orchestrator-tools`. */
export function toolGroups({ tools, config, host }: Situation): { owner: string; rows: ToolRow[] }[] {
	const verdict = keepRule(config.keepTools, host);
	const toRow = (tool: Tool): ToolRow => {
		const { kept, why } = verdict(tool);
		const state = tool.enabled ? (kept ? "kept" : "withheld") : kept ? "kept, but off" : "off";
		return { name: tool.name, state, why };
	};
	return [...Map.groupBy(tools.toSorted(byName), (tool) => `ext:${tool.owner?.[0] ?? "unknown"}`)]
		.map(([name, group]) => ({ name, group }))
		.sort(byName)
		.map(({ name, group }) => ({ owner: name, rows: group.map(toRow) }));
}

export const toolsText = (situation: Situation): string =>
	toolGroups(situation)
		.flatMap(({ owner, rows }) => [owner, ...rows.map(({ name, state, why }) => `  ${name}: ${state} (${why})`)])
		.join("\n");

export interface Checkup {
	readonly situation: Situation;
	readonly fleet: Fleet;
	readonly problems: readonly ConfigProblem[];
	readonly models: Models;
}

const problemText = ({ text, blocking }: ConfigProblem): string =>
	blocking ? `${text} Nothing is delegated until this is fixed.` : text;

/** What the user should fix. */
export function faults({ situation, fleet, problems, models }: Checkup): string[] {
	const { config } = situation;
	const choices = fleet.agents.map((agent) => chooseModel(agent, config, models));
	const strangers = Object.keys(config.modelOverrides).filter(
		(name) => !findAgent([...fleet.agents, ...fleet.disabled], name),
	);
	return [
		...problems.map(problemText),
		...fleet.problems,
		...strangers.map((name) => `modelOverrides names "${oneLine(name)}", which is not an agent.`),
		...choices.filter(E.isLeft).map(({ left }) => left),
	];
}

export const startupLine = ([first, ...rest]: readonly string[]): string | undefined =>
	first &&
	`Orchestrator: ${oneLine(first, 400)}${rest.length > 0 ? ` (and ${rest.length} more)` : ""} See /orchestrator doctor.`;

/** The same line, for mistakes that a re-read of the config has brought. */
export const newProblemsLine = (known: readonly ConfigProblem[], now: readonly ConfigProblem[]): string | undefined =>
	startupLine(now.filter(({ text }) => !known.some((problem) => problem.text === text)).map(problemText));

function agentReport(agent: Agent, { situation: { config, tools }, fleet, models }: Checkup): string[] {
	const model = chooseModel(agent, config, models);
	const granted = namesOf(workerTools(agent, config, tools));
	const line = (label: string, items: readonly string[] = []): string[] =>
		items.length > 0 ? [`  ${label}: ${items.join(", ")}`] : [];
	const chosen = E.isLeft(model) ? model.left : `${model.right.model}, thinking ${model.right.thinking ?? "off"}`;
	return [
		`${agent.name}${agent.disabled ? " (disabled)" : ""}: ${agent.file ?? "given in code"}`,
		...line("shadows", fleet.shadows.get(agent.file ?? "")),
		...line("model", [E.isRight(model) && model.right.note ? `${chosen} (${model.right.note})` : chosen]),
		...line("tools", [listOf(granted.slice(0, 40), granted.length) || "none"]),
		...line("match nothing", unmatched(agent.tools ?? [], tools)),
		...line("denied, but match nothing", unmatched(agent.blockTools ?? [], tools)),
		...line("ignored fields", agent.ignored),
		...(agent.readOnly ? ["  note: a shell cannot be held to reading, so a read-only agent has none."] : []),
		...(agent.notes ?? []).map((note) => `  note: ${note}`),
	];
}

/** `/orchestrator doctor`. */
export function doctorReport(checkup: Checkup, version: string): string {
	const { situation, fleet } = checkup;
	const found = faults(checkup);
	const idle = (["keepTools", "childBlockedTools"] as const).flatMap((key) =>
		unmatched(situation.config[key], situation.tools).map((matcher) => `${key}: "${matcher}" matches nothing.`),
	);
	return [
		...[...fleet.agents, ...fleet.disabled].flatMap((agent) => agentReport(agent, checkup)),
		"",
		...(found.length > 0 ? ["To fix:", ...found.map((fault) => `  ${fault}`)] : ["Nothing needs fixing."]),
		...idle,
		`pi ${version}`,
	].join("\n");
}
