import { receiptOf } from "../delegate/receipt.ts";
import { formatResult } from "../delegate/result.ts";
import { recentRuns } from "../delegate/status.ts";
import { keepRuleOf } from "../gate/keep-list.ts";
import { obstacle, project, type Situation } from "../gate/projection.ts";
import type { Run } from "../runs/run.ts";
import type { Runs } from "../runs/state.ts";
import { allRuns } from "../runs/state.ts";
import { count, formatCost, listFirst, oneLine } from "../text.ts";
import { byName, type Tool } from "../tools/tool.ts";
import { NO_RUNS } from "./commands.ts";
import type { Screen } from "./line.ts";
import { runRows } from "./rows.ts";

const sum = (runs: readonly Run[], pick: (run: Run) => number): number =>
	runs.reduce((total, run) => total + pick(run), 0);

/** pi estimates four characters a token too. */
const CHARACTERS_PER_TOKEN = 4;
const LISTED_TOOLS = 30;

const costOf = (runs: readonly Run[]): string => formatCost(sum(runs, ({ cost }) => cost));

function tokensReturned(run: Run): number {
	const { text } = formatResult({ runs: [run], repeats: [] });
	return Math.ceil(text.length / CHARACTERS_PER_TOKEN);
}

function usageLines(state: Runs): string[] {
	const runs = allRuns(state);
	if (runs.length === 0) return [NO_RUNS];
	const breakdown = (key: (run: Run) => string): string[] =>
		[...Map.groupBy(runs, key)].map(([name, group]) => `  ${name}: ${count(group.length, "run")}, ${costOf(group)}`);
	const statuses = [...Map.groupBy(runs, ({ status }) => status)].map(([status, group]) => `${group.length} ${status}`);
	const consumed = sum(runs, ({ tokens }) => tokens);
	return [
		`Runs: ${statuses.join(", ")} · ${costOf(runs)}`,
		"By agent:",
		...breakdown(({ agent }) => agent),
		"By model:",
		...breakdown(({ model }) => model ?? "unknown"),
		`Tokens: workers consumed ${consumed} and returned about ${sum(state.ended, tokensReturned)}`,
	];
}

/** `/orchestrator status`. */
export function statusForUser(situation: Situation, state: Runs): string {
	const { label, engaged, active } = project(situation);
	const tools = engaged ? `Active tools: ${listFirst(active, LISTED_TOOLS)}` : obstacle(situation);
	return [label, tools, ...usageLines(state)].filter(Boolean).join("\n");
}

/** `/fleet` outside the TUI. */
export const runsText = (state: Runs, screen: Screen, now: number): string =>
	runRows(recentRuns(state), state, screen, { now })
		.map(({ text }) => text)
		.join("\n");

/** `/fleet ID` outside the TUI. */
export const runText = (run: Run): string => `${run.answer}\n${receiptOf(run)}`.trim();

const OWNER_HINT = "To keep all of its tools, add this id to keepTools.";

function stateOf({ enabled }: Tool, kept: boolean): string {
	if (enabled) return kept ? "kept" : "withheld";
	return kept ? "kept, but off" : "off";
}

interface ToolRow {
	readonly name: string;
	readonly state: string;
	readonly why: string;
}

/** Every tool under its owner, for `/orchestrator-tools`. */
function toolGroups(situation: Situation): { owner: string; rows: ToolRow[] }[] {
	const verdict = keepRuleOf(situation);
	const toRow = (tool: Tool): ToolRow => {
		const { kept, why } = verdict(tool);
		return { name: tool.name, state: stateOf(tool, kept), why };
	};
	return [...Map.groupBy(situation.tools.toSorted(byName), (tool) => `ext:${tool.owner?.[0] ?? "unknown"}`)]
		.map(([name, group]) => ({ name, group }))
		.sort(byName)
		.map(({ name, group }) => ({ owner: name, rows: group.map(toRow) }));
}

export const toolsText = (situation: Situation): string =>
	toolGroups(situation)
		.flatMap(({ owner, rows }) => [owner, ...rows.map(({ name, state, why }) => `  ${name}: ${state} (${why})`)])
		.join("\n");

/** A row of the tool picker. Only one with `values` can be switched. */
export interface PickerRow {
	id: string;
	label: string;
	currentValue: string;
	values?: string[];
	description: string;
}

export const pickerRows = (situation: Situation): PickerRow[] =>
	toolGroups(situation).flatMap(({ owner, rows }) => [
		{ id: owner, label: oneLine(owner), currentValue: "", description: OWNER_HINT },
		...rows.map(({ name, state, why }) => ({
			id: name,
			label: `  ${oneLine(name)}`,
			currentValue: state,
			values: [state],
			description: oneLine(why),
		})),
	]);

/** The rows that pi's footer, the widget and the picker's own borders and hints need. */
const ROWS_AROUND_PICKER = 15;

export const pickerHeight = (terminalRows: number): number => Math.max(3, terminalRows - ROWS_AROUND_PICKER);
