import { faults, startupLine } from "../core/reports.ts";
import { HELD_DIALOG, widgetLines } from "../core/widget.ts";
import { createDialogs, type Dialogs } from "./dialogs.ts";
import { createEngagement, type Engagement, type Sources } from "./engagement.ts";
import { notify, type Parent } from "./parent.ts";
import { afterPromptHooks, lendAcrossCompaction } from "./pi-internals.ts";
import { createRunsHost, type RunsHost } from "./runs.ts";
import { createWidget } from "./widget.ts";

/** Everything that lives as long as one session. */
export interface Orchestrator {
	readonly parent: Parent;
	readonly engagement: Engagement;
	readonly runs: RunsHost;
	readonly dialogs: Dialogs;
}

export function assemble(parent: Parent, sources: Sources, undoDir?: string): Orchestrator {
	const { ctx } = parent;
	const animated = ctx.mode === "tui";
	const widget = createWidget(ctx, (screen) => [
		...widgetLines(engagement.projection(), runs.state(), { ...screen, asker: dialogs.asker() }, Date.now(), animated),
		...(dialogs.isHeld() ? [HELD_DIALOG] : []),
	]);
	const dialogs = createDialogs(ctx, widget);
	const engagement = createEngagement(parent, sources, widget.refresh);
	const runs = createRunsHost(parent, engagement, dialogs, widget.refresh, undoDir);
	return { parent, engagement, runs, dialogs };
}

export function begin({ parent, engagement, runs }: Orchestrator, branched: boolean): void {
	engagement.dispatch({ type: "started" });
	// An extension that is loaded after this one may switch delegate off there.
	afterPromptHooks(parent, engagement.situation);
	lendAcrossCompaction(parent);
	runs.restore(branched);
	const line = startupLine(faults(engagement.checkup()));
	if (line) notify(parent.ctx, line, "warning");
}
