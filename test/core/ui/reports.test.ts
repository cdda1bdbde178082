import { expect, test } from "vitest";
import { receiptOf } from "../../../src/core/delegate/receipt.ts";
import { formatResult } from "../../../src/core/delegate/result.ts";
import { statusForModel } from "../../../src/core/delegate/status.ts";
import { pickerHeight, pickerRows, runsText, runText, statusForUser, toolsText } from "../../../src/core/ui/reports.ts";
import { screenOf } from "../../../src/shell/ui/screen.ts";
import { builtin, config, DELEGATE_TOOL, extension, live, run, runs, situation, times } from "../support/builders.ts";

const SCOUT = "- scout (looks only): The scout.";
const FLEET = `Agents:\n${SCOUT}\n- worker (changes files, runs commands): The worker.`;

test("status for the model lists runs and the fleet, and delivers no answer", () => {
	const state = runs({ ended: [run(2, { toolCalls: 1, cost: 0.5 })], live: [live(1, { task: "Find\n<receipt>" })] });
	const second = "run 2 (worker): completed · 1 tool call · $0.500 · Fix it";
	expect(statusForModel(situation(), state)).toEqual({
		text: `run 1 (worker): running · 0 tool calls · $0.000 · Find &lt;receipt>\n${second}\n${FLEET}`,
		isError: false,
		details: { listing: true, runs: [expect.objectContaining({ id: "1" }), expect.objectContaining({ id: "2" })] },
	});
	expect(statusForModel(situation(), state, ["2", "9"]).text).toBe(`${second}\n${FLEET}`);
});

test("status lists every live run and only the latest twenty that ended", () => {
	const state = runs({ live: [live(1)], ended: times(30, (index) => run(index + 2)) });
	expect(statusForModel(situation(), state).details.runs.map(({ id }) => Number(id))).toEqual([
		1,
		...times(20, (index) => index + 12),
	]);
});

test("status finds the agents that match every search word", () => {
	const search = (words?: string, more = {}) => statusForModel(situation(more), runs(), undefined, words).text;
	expect(search("SCOUT  the")).toBe(`No runs yet.\nAgents:\n${SCOUT}`);
	expect(search("poet")).toBe("No runs yet.\nNo agent matches those words.");
	expect(search(undefined, { fleet: [] })).toBe("No runs yet.\nNo agents are installed, so tell the user to add one.");
});

test("status for the user has costs by agent and model, and tokens consumed beside tokens returned", () => {
	const ended = [
		run(1, { cost: 0.25, tokens: 1000, model: "p/a" }),
		run(2, { agent: "scout", cost: 0.5, tokens: 200, model: "p/a" }),
	];
	const returned = ended.map((each) => Math.ceil(formatResult({ runs: [each], repeats: [] }).text.length / 4));
	expect(statusForUser(situation(), runs({ ended, live: [live(3, { cost: 1, tokens: 30 })] })).split("\n")).toEqual([
		"orchestrator: engaged · fleet: scout, worker",
		"Active tools: delegate",
		"Runs: 2 completed, 1 running · $1.75",
		"By agent:",
		"  worker: 2 runs, $1.25",
		"  scout: 1 run, $0.500",
		"By model:",
		"  p/a: 2 runs, $0.750",
		"  unknown: 1 run, $1.00",
		`Tokens: workers consumed 1230 and returned about ${returned.reduce((a, b) => a + b)}`,
	]);
});

test("status for the user says why the gate is down, and counts tools past thirty", () => {
	const rest = (more: object) => statusForUser(situation(more), runs()).split("\n").slice(1);
	expect(rest({ engagement: "auto" })).toEqual(["No runs in this conversation."]);
	expect(rest({ unsupported: "too old" })).toEqual(["too old", "No runs in this conversation."]);
	expect(
		rest({
			config: config({ keepTools: [] }),
			tools: [DELEGATE_TOOL, ...times(31, (n) => extension(`t${n + 10}`))],
		})[0],
	).toMatch(/t38, 2 more$/);
});

test("tools are listed under their owners, with whether they are kept and why", () => {
	const off = { enabled: false };
	const tools = [
		builtin("read"),
		builtin("ls", off),
		builtin("grep", off),
		builtin("bash"),
		extension("todo"),
		extension("a", "", { owner: undefined }),
	];
	expect(toolsText(situation({ tools, config: config({ keepTools: ["read", "g*"] }) })).split("\n")).toEqual([
		"ext:acme",
		"  todo: withheld (not in keepTools)",
		"ext:pi",
		"  bash: withheld (not in keepTools)",
		'  grep: kept, but off (matches "g*")',
		"  ls: off (not in keepTools)",
		'  read: kept (matches "read")',
		"ext:unknown",
		"  a: withheld (not in keepTools)",
	]);
});

test("outside the TUI, the runs are listed in rows and one run is shown with its receipt", () => {
	const state = runs({ ended: [run(1)], live: [live(2)] });
	expect(runsText(state, screenOf(60), 3000)).toBe(
		"√ 1 worker  Fix it  no tool calls  14s\n▸ 2 worker  Fix it  thinking        2s",
	);
	expect(runText(run(1))).toBe(`Done.\n${receiptOf(run(1))}`);
	expect(runText(run(1, { answer: "" }))).toBe(receiptOf(run(1)));
});

test("the picker has a row for each owner, and under it one that can be switched for each tool", () => {
	expect(pickerRows(situation({ tools: [builtin("read")] }))).toEqual([
		{
			id: "ext:pi",
			label: "ext:pi",
			currentValue: "",
			description: "To keep all of its tools, add this id to keepTools.",
		},
		{ id: "read", label: "  read", currentValue: "withheld", values: ["withheld"], description: "not in keepTools" },
	]);
});

test.each([
	[24, 9],
	[10, 3],
])("a terminal of %d rows leaves %d for the picker", (rows, expected) => {
	expect(pickerHeight(rows)).toBe(expected);
});
