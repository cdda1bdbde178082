import type { PartName } from "../../core/pi/private-parts.ts";
import { attempt } from "../attempt.ts";
import { requestPreparationWorks, turnHooksWork } from "./handoff/agent-loop.ts";
import { cacheWarmerWorks } from "./handoff/reply-stream.ts";
import { unseenEntriesWork } from "./handoff/unseen-entries.ts";
import { agentDirWorks, isFreeWorks, promptHooksWork, sessionWorks, toolsRevisionWorks } from "./internals.ts";
import type { Parent } from "./parent.ts";
import { pathRulesWork } from "./path-probe.ts";
import { subagentMarksWork } from "./subagents.ts";
import { interceptDialogsWorks } from "./ui/dialog-methods.ts";
import { terminalWorks } from "./ui/terminal.ts";
import { toolRenderersWork } from "./ui/tool-renderers.ts";
import { gatewaysWork } from "./workers/gateways.ts";
import { hookEventsWork } from "./workers/hook-events.ts";
import { sharedHooksWork } from "./workers/shared-hooks.ts";

/** Every use of pi beyond its public API. The core says what each is for, and whether it protects the user. */
const PROBES: Readonly<Record<PartName, (parent: Parent) => boolean | Promise<boolean>>> = {
	session: sessionWorks,
	agentFolder: agentDirWorks,
	toolChanges: toolsRevisionWorks,
	pathRules: pathRulesWork,
	dialogs: interceptDialogsWorks,
	focus: terminalWorks,
	toolRenderers: toolRenderersWork,
	promptHooks: promptHooksWork,
	promptPreparation: isFreeWorks,
	subagents: subagentMarksWork,
	sharedHooks: sharedHooksWork,
	hookEvents: hookEventsWork,
	requests: requestPreparationWorks,
	turns: turnHooksWork,
	cacheWarmer: cacheWarmerWorks,
	unseenEntries: unseenEntriesWork,
	gateways: gatewaysWork,
};

/** A probe that throws has failed. An async one does no I/O, so it has answered before a model can call a tool. */
export function runProbes(parent: Parent, onFailure: (part: PartName) => unknown): void {
	for (const part of Object.keys(PROBES) as PartName[]) {
		const outcome = attempt(() => PROBES[part](parent));
		const report = (works = false): void => {
			if (!works) onFailure(part);
		};
		if (outcome instanceof Promise) outcome.then(report, () => report(false));
		else report(outcome);
	}
}
