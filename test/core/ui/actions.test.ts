import { expect, test } from "vitest";
import { COMMANDS, SHORTCUT_COMMAND } from "../../../src/core/ui/actions.ts";
import { fleetCompletions } from "../../../src/core/ui/commands.ts";
import { runsText, runText, statusForUser } from "../../../src/core/ui/reports.ts";
import { run, runs, situation } from "../support/builders.ts";
import { plainScreen } from "./screen.ts";

const STATE = runs({ ended: [run(1)] });
const FACTS = {
	situation: situation(),
	runs: STATE,
	dialogWaits: false,
	hasTerminal: true,
	screen: plainScreen(80),
	now: 0,
};
const say = (text) => ({ type: "say", text });

test.each([
	["orchestrator", "on", { type: "switch", to: "engaged" }],
	["orchestrator", "status", say(statusForUser(situation(), STATE))],
	["orchestrator-tools", "", { type: "pickTools" }],
	["fleet", "", { type: "openViewer", page: "view", run: run(1) }],
	["fleet", "diff", { type: "openViewer", page: "diff" }],
	["fleet", "redo", { type: "redo" }],
])("in a terminal, /%s %s has its action", (name, args, expected) => {
	expect(COMMANDS[name].actionFor(args, FACTS)).toEqual(expected);
});

test.each([
	["orchestrator-tools", "", { type: "listTools" }],
	["fleet", "", say(runsText(STATE, plainScreen(80), 0))],
	["fleet", "1", say(runText(run(1)))],
	["fleet", "diff 1", { type: "diff", run: run(1) }],
])("without a terminal, /%s %s gives text", (name, args, expected) => {
	expect(COMMANDS[name].actionFor(args, { ...FACTS, hasTerminal: false })).toEqual(expected);
});

test("the shortcut opens a waiting approval, and otherwise the viewer", () => {
	expect(SHORTCUT_COMMAND.actionFor("", { ...FACTS, dialogWaits: true })).toEqual({ type: "answer" });
	expect(SHORTCUT_COMMAND.actionFor("", FACTS)).toEqual({ type: "openViewer", page: "view", run: run(1) });
});

test.each([
	["orchestrator", undefined, ["on", "off", "status", "doctor"]],
	["orchestrator-tools", STATE, []],
	["fleet", STATE, fleetCompletions(STATE)],
	["fleet", undefined, []],
])("/%s offers its words (%#)", (name, state, expected) => {
	expect(COMMANDS[name].options(state)).toEqual(expected);
});

test("each command says what it does", () => {
	expect([...Object.values(COMMANDS), SHORTCUT_COMMAND].map(({ description }) => description)).toEqual([
		"Switch forced delegation on or off, or show its status",
		"List the tools, and choose which the orchestrator keeps",
		"Watch, steer or stop runs, and diff, undo or apply their changes",
		"Open a waiting approval (/fleet answer), or else the viewer (/fleet)",
	]);
});
