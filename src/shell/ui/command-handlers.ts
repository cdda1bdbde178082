import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { RESULT_MESSAGE } from "../../core/pi/entries.ts";
import { type Action, COMMANDS, type Command, SHORTCUT_COMMAND } from "../../core/ui/actions.ts";
import { complete, SHORTCUT, STOPPED_BY_USER } from "../../core/ui/commands.ts";
import { isWaiting } from "../../core/ui/dialogs.ts";
import { PLAIN_WIDTH } from "../../core/ui/line.ts";
import { toolsText } from "../../core/ui/reports.ts";
import { attempt } from "../attempt.ts";
import { runDoctor } from "../gate/doctor-command.ts";
import type { Ensure } from "../hooks.ts";
import type { Orchestrator } from "../orchestrator.ts";
import { print } from "../pi/parent.ts";
import { resultCard } from "./card-view.ts";
import { screenOf } from "./screen.ts";
import { pickTools } from "./tools-picker.ts";
import { openViewer } from "./viewer-overlay.ts";

/** Resolves to the text to show, if there is any. */
async function carryOut(orchestrator: Orchestrator, action: Action): Promise<string | undefined> {
	const { gate, runs, changes, dialogs } = orchestrator;
	switch (action.type) {
		case "say":
			return action.text;
		case "doctor":
			return runDoctor(orchestrator);
		case "switch":
			await gate.dispatch({ type: "switched", to: action.to });
			return undefined;
		case "pickTools":
		case "listTools":
			gate.refresh();
			return action.type === "pickTools" ? pickTools(orchestrator) : toolsText(gate.situation());
		case "openViewer": {
			const chosen = await openViewer(orchestrator, action);
			return chosen && carryOut(orchestrator, chosen);
		}
		case "stop":
			runs.send({ type: "cancelled", ids: action.ids, reason: STOPPED_BY_USER });
			return action.text;
		case "steer":
			await runs.steer(action.id, action.message);
			return action.text;
		case "answer":
			dialogs.summon();
			return undefined;
		case "diff":
		case "undo":
			return changes[action.type](action.run);
		case "redo":
			return changes.redo();
		case "apply":
		case "discard":
			return changes[action.type](action.run);
	}
}

export function registerCommands(pi: ExtensionAPI, ensure: Ensure, current: () => Orchestrator | undefined): void {
	async function handle(actionFor: Command["actionFor"], args: string, ctx: ExtensionContext): Promise<void> {
		const orchestrator = ensure(ctx);
		if (!orchestrator) return;
		orchestrator.gate.syncTools();
		const action = actionFor(args, {
			situation: orchestrator.gate.situation(),
			runs: orchestrator.runs.state(),
			dialogWaits: isWaiting(orchestrator.dialogs.state()),
			hasTerminal: ctx.mode === "tui",
			screen: screenOf(PLAIN_WIDTH),
			now: Date.now(),
		});
		const text = await carryOut(orchestrator, action);
		// The session may have been disposed of while the command waited, and its context then throws.
		if (text) attempt(() => print(ctx, text));
	}

	for (const [name, { description, actionFor, options }] of Object.entries(COMMANDS)) {
		pi.registerCommand(name, {
			description,
			handler: (args, ctx) => handle(actionFor, args, ctx),
			getArgumentCompletions: (typed) =>
				complete(options(current()?.runs.state()), typed).map((value) => ({ value, label: value })),
		});
	}
	const { description, actionFor } = SHORTCUT_COMMAND;
	pi.registerShortcut(SHORTCUT, { description, handler: (ctx) => handle(actionFor, "", ctx) });
	pi.registerMessageRenderer(RESULT_MESSAGE, (message, { expanded }, theme) =>
		resultCard(message, expanded, theme, current),
	);
}
