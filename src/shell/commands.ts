import { type ExtensionAPI, type ExtensionContext, VERSION } from "@earendil-works/pi-coding-agent";
import {
	complete,
	fleetCompletions,
	ORCHESTRATOR_USAGE,
	ORCHESTRATOR_WORDS,
	parseFleetCommand,
	STOPPED_BY_USER,
} from "../core/commands.ts";
import { receiptOf } from "../core/receipt.ts";
import { doctorReport, recentRuns, statusForUser, toolsText } from "../core/reports.ts";
import { findRun } from "../core/runs.ts";
import { fold } from "../core/text.ts";
import { runRows, SHORTCUT } from "../core/widget.ts";
import type { Ensure } from "./hooks.ts";
import type { Orchestrator } from "./orchestrator.ts";
import { print } from "./parent.ts";
import { screenOf } from "./screen.ts";
import { pickTools } from "./tools-picker.ts";
import { diffRun, undoRun } from "./undo.ts";
import { openViewer } from "./viewer.ts";

/** Resolves to the text to show, if there is any. */
type Command = (orchestrator: Orchestrator, args: string) => Promise<string | undefined>;

const orchestratorCommand: Command = async ({ engagement, runs }, args) => {
	const word = fold(args.trim());
	if (word === "status") return statusForUser(engagement.situation(), runs.state());
	if (word === "doctor") {
		engagement.refresh(true);
		return doctorReport(engagement.checkup(), VERSION);
	}
	if (!["", "on", "off"].includes(word)) return ORCHESTRATOR_USAGE;
	engagement.situation();
	await engagement.dispatch({ type: "switched", to: word === "" ? undefined : word === "on" ? "engaged" : "auto" });
	return undefined;
};

const toolsCommand: Command = async (orchestrator) => {
	orchestrator.engagement.refresh();
	if (orchestrator.parent.ctx.mode !== "tui") return toolsText(orchestrator.engagement.situation());
	await pickTools(orchestrator);
	return undefined;
};

const fleetCommand: Command = async (orchestrator, args) => {
	const { parent, runs } = orchestrator;
	const state = runs.state();
	const command = parseFleetCommand(args, state);
	switch (command.type) {
		case "stop":
			runs.send({ type: "cancelled", ids: command.ids, reason: STOPPED_BY_USER });
			return command.text;
		case "steer":
			runs.send({ type: "progressed", id: command.id, progress: { type: "steered", text: command.message } });
			return command.text;
		case "say":
			return command.text;
		case "diff":
			if (parent.ctx.mode !== "tui") return diffRun(orchestrator, command.run);
			return openViewer(orchestrator, { id: command.run.id, mode: "diff" });
		case "undo":
			return undoRun(orchestrator, command.run);
		case "view": {
			if (parent.ctx.mode === "tui") return openViewer(orchestrator, { id: command.id, mode: "transcript" });
			const run = args.trim() ? findRun(state, command.id) : undefined;
			if (run) return `${run.answer}\n${receiptOf(run)}`.trim();
			return runRows(recentRuns(state), state, screenOf(100), Date.now())
				.map(({ text }) => text)
				.join("\n");
		}
	}
};

export function registerCommands(pi: ExtensionAPI, ensure: Ensure, current: () => Orchestrator | undefined): void {
	const handlerOf =
		(command: Command) =>
		async (args: string, ctx: ExtensionContext): Promise<void> => {
			const orchestrator = ensure(ctx);
			const text = orchestrator && (await command(orchestrator, args));
			if (text) print(ctx, text);
		};
	function register(
		name: string,
		description: string,
		command: Command,
		options: () => readonly string[] = () => [],
	): void {
		pi.registerCommand(name, {
			description,
			handler: handlerOf(command),
			getArgumentCompletions: (typed) => complete(options(), typed).map((value) => ({ value, label: value })),
		});
	}
	register(
		"orchestrator",
		"Switch forced delegation on or off, or show its status",
		orchestratorCommand,
		() => ORCHESTRATOR_WORDS,
	);
	register("orchestrator-tools", "List the tools, and choose which the orchestrator keeps", toolsCommand);
	register("fleet", "Watch, steer, stop, diff or undo runs", fleetCommand, () => {
		const state = current()?.runs.state();
		return state ? fleetCompletions(state) : [];
	});
	pi.registerShortcut(SHORTCUT, {
		description: "Open a waiting approval, or the fleet viewer",
		handler: (ctx) => (current()?.dialogs.summon() ? undefined : handlerOf(fleetCommand)("", ctx)),
	});
}
