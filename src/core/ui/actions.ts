import type { Situation } from "../gate/projection.ts";
import type { Run } from "../runs/run.ts";
import type { Runs } from "../runs/state.ts";
import type { FleetCommand } from "./commands.ts";
import { fleetCompletions, ORCHESTRATOR_WORDS, parseFleetCommand, parseOrchestratorCommand } from "./commands.ts";
import type { Screen } from "./line.ts";
import { runsText, runText, statusForUser } from "./reports.ts";

/** What the meaning of a command depends on. */
export interface CommandFacts {
	readonly situation: Situation;
	readonly runs: Runs;
	readonly dialogWaits: boolean;
	/** Without a terminal there is no viewer and no picker, and text takes their place. */
	readonly hasTerminal: boolean;
	readonly screen: Screen;
	readonly now: number;
}

/** What the host is to do for a command. */
export type Action =
	| Exclude<FleetCommand, { type: "view" }>
	| { readonly type: "openViewer"; readonly page: "view" | "diff"; readonly run?: Run }
	| { readonly type: "doctor" | "pickTools" | "listTools" }
	| { readonly type: "switch"; readonly to?: "engaged" | "auto" };

export interface Command {
	readonly description: string;
	readonly actionFor: (args: string, facts: CommandFacts) => Action;
	/** Everything that can follow its name. There are no runs before the session has started. */
	readonly options: (runs: Runs | undefined) => readonly string[];
}

function orchestratorAction(args: string, { situation, runs }: CommandFacts): Action {
	const command = parseOrchestratorCommand(args);
	return command.type === "status" ? { type: "say", text: statusForUser(situation, runs) } : command;
}

function fleetAction(args: string, { runs, dialogWaits, hasTerminal, screen, now }: CommandFacts): Action {
	const command = parseFleetCommand(args, runs, dialogWaits);
	if (command.type !== "view" && command.type !== "diff") return command;
	if (hasTerminal) return { type: "openViewer", page: command.type, run: command.run };
	if (command.type === "diff") return command;
	return { type: "say", text: command.isNamed ? runText(command.run) : runsText(runs, screen, now) };
}

export const COMMANDS: Readonly<Record<string, Command>> = {
	orchestrator: {
		description: "Switch forced delegation on or off, or show its status",
		actionFor: orchestratorAction,
		options: () => ORCHESTRATOR_WORDS,
	},
	"orchestrator-tools": {
		description: "List the tools, and choose which the orchestrator keeps",
		actionFor: (_args, { hasTerminal }) => ({ type: hasTerminal ? "pickTools" : "listTools" }),
		options: () => [],
	},
	fleet: {
		description: "Watch, steer or stop runs, and diff, undo or apply their changes",
		actionFor: fleetAction,
		options: (runs) => (runs ? fleetCompletions(runs) : []),
	},
};

export const SHORTCUT_COMMAND: Omit<Command, "options"> = {
	description: "Open a waiting approval (/fleet answer), or else the viewer (/fleet)",
	actionFor: (_args, facts) => fleetAction(facts.dialogWaits ? "answer" : "", facts),
};
