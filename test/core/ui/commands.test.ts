import { expect, test } from "vitest";
import { NO_CHANGES } from "../../../src/core/changes/summary.ts";
import {
	complete,
	fleetCompletions,
	leavingQuestion,
	parseFleetCommand,
	parseOrchestratorCommand,
} from "../../../src/core/ui/commands.ts";
import { live, run, runs, times } from "../support/builders.ts";

const STATE = runs({
	ended: [run(1), run(2)],
	live: [live(13, { continues: "2" }), live(14, {}, { ending: { status: "completed" } })],
});
const say = (text: string) => ({ type: "say", text });
const USAGE = say(
	"Usage: /fleet [ID | stop ID|all | steer ID TEXT | answer | diff [ID] | undo [ID] | redo | apply ID | discard ID]",
);

test.each([
	["", { type: "view", run: STATE.live[0].run, isNamed: false }],
	[" 1 ", { type: "view", run: run(1), isNamed: true }],
	["STOP  All", { type: "stop", ids: ["13", "14"], text: "Stopping 2 runs." }],
	["stop 2", { type: "stop", ids: ["13"], text: "Stopping 1 run." }],
	["steer 13  Use\ntabs ", { type: "steer", id: "13", message: "Use\ntabs", text: "Queued for run 13." }],
	["diff 2", { type: "diff", run: run(2) }],
	["undo 1", { type: "undo", run: run(1) }],
	["diff 13", { type: "diff", run: STATE.live[0].run }],
	["diff", { type: "diff" }],
	["undo", { type: "undo" }],
	["redo", { type: "redo" }],
	["apply 2", { type: "apply", run: run(2) }],
	["discard 1", { type: "discard", run: run(1) }],
	["answer", say("No approval is waiting.")],
	["99", say("There is no run 99 in this conversation.")],
	["apply 9", say("There is no run 9 in this conversation.")],
	["stop 1", say("Run 1 has ended. The orchestrator can continue it.")],
	["steer 14 Hi", say("Run 14 has ended. The orchestrator can continue it.")],
	["undo all", say("There is no run all in this conversation.")],
	...[
		"9x",
		"x9",
		"apply",
		"discard",
		"redo 1",
		"answer 13",
		"undo 1 2",
		"1 2",
		"stop",
		"stop 13 14",
		"steer 13",
		"help",
	].map((args) => [args, USAGE] as const),
])("/fleet %j does what it says", (args, command) => {
	expect(parseFleetCommand(args, STATE, false)).toEqual(command);
});

test("with nothing live, /fleet shows the latest run, or says that there is none", () => {
	expect(parseFleetCommand("", runs({ ended: [run(1), run(2), run(3)] }))).toEqual({
		type: "view",
		run: run(3),
		isNamed: false,
	});
	expect(parseFleetCommand("", runs())).toEqual(say("No runs in this conversation."));
});

test("/fleet answer opens the approval that is waiting", () => {
	expect(parseFleetCommand("answer", STATE, true)).toEqual({ type: "answer" });
});

test("completion offers each command the runs that it can act on", () => {
	const changes = { ...NO_CHANGES, undo: "x" };
	const ended = [
		run(1, { changes }),
		run(2, { changes, undone: true }),
		run(3, { changes: { ...NO_CHANGES, held: true } }),
		run(4),
		run(5, { changes: NO_CHANGES }),
	];
	expect(fleetCompletions(runs({ ended, live: [live(6)] })).join(", ")).toBe(
		"stop, stop all, stop 6, steer, steer 6, answer, diff, diff 6, diff 3, diff 2, diff 1, undo, undo 1, redo, " +
			"apply, apply 3, discard, discard 3",
	);
});

test("completion offers only the latest twenty runs", () => {
	const ended = times(25, (index) => run(index + 1, { changes: { ...NO_CHANGES, undo: "x" } }));
	expect(complete(fleetCompletions(runs({ ended })), "undo ")).toEqual(times(20, (index) => `undo ${25 - index}`));
});

test("completion goes a word at a time, and stops at a finished command", () => {
	const options = ["stop", "stop 1", "stop 12", "steer", "diff"];
	expect(["st", "stop ", "stop 1"].map((typed) => complete(options, typed))).toEqual([
		["stop", "steer"],
		["stop 1", "stop 12"],
		[],
	]);
});

test.each([
	["", { type: "switch" }],
	[" ON ", { type: "switch", to: "engaged" }],
	["off", { type: "switch", to: "auto" }],
	["status", { type: "status" }],
	["doctor", { type: "doctor" }],
	["help", say("Usage: /orchestrator [on | off | status | doctor]")],
])("/orchestrator %j does what it says", (args, command) => {
	expect(parseOrchestratorCommand(args)).toEqual(command);
});

test("leaving says what would stop", () => {
	expect(leavingQuestion(STATE)).toEqual(["Stop 2 live runs?", expect.stringContaining("Runs end when you leave")]);
});

test("a run whose changes were not recorded is not offered for a diff", () => {
	expect(fleetCompletions(runs({ ended: [run(1)] }))).not.toContain("diff 1");
});
