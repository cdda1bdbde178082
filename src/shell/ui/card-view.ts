import type { Theme, ToolDefinition } from "@earendil-works/pi-coding-agent";
import { Box, type Component, Container, Spacer, Text } from "@earendil-works/pi-tui";
import { lastResult } from "../../core/caches.ts";
import type { Content } from "../../core/pi/messages.ts";
import { deliveredIds } from "../../core/runs/records.ts";
import type { Run } from "../../core/runs/run.ts";
import { DELEGATE } from "../../core/tools/tool.ts";
import * as card from "../../core/ui/card.ts";
import type { Wrap } from "../../core/ui/line.ts";
import type { Orchestrator } from "../orchestrator.ts";
import { terminalOf } from "../pi/ui/terminal.ts";
import { type LiveCard, liveCard } from "./live-card-view.ts";
import { drawnOnce, painter, screenOf } from "./screen.ts";
import { drawText } from "./transcript-view.ts";

/** Every card looks for its runs again when one ends, so they share an index. */
const indexById = lastResult((ended: readonly Run[] = []) => new Map(ended.map((run) => [run.id, run])));

const asText: Wrap = (text, width) => new Text(text, 0, 0).render(width);

/** A result in the conversation. */
export function resultCard(
	{ content, details }: { readonly content: Content; readonly details?: unknown },
	expanded: boolean,
	theme: Theme,
	current: () => Orchestrator | undefined,
): Component {
	const ids = deliveredIds(details);
	let shown: readonly Run[] = [];
	const runsIn = lastResult((ended: readonly Run[] | undefined) => {
		shown = card.runsToShow(ids, indexById(ended), shown);
		return shown;
	});
	const runsNow = (): readonly Run[] => runsIn(current()?.runs.state().ended);

	function draw(width: number): readonly string[] {
		const orchestrator = current();
		const runs = runsNow();
		if (!orchestrator || runs.length === 0) return card.textRows(content, expanded, width, asText);
		const parts = card.resultParts(runs, orchestrator.runs.state(), screenOf(width), expanded);
		return [...card.backgroundRows(details), ...parts].flatMap((part) =>
			"type" in part ? drawText(part, orchestrator.parent, theme, width) : painter(theme)(part),
		);
	}
	return drawnOnce(draw, runsNow);
}

/**
 * How a `delegate` call is drawn. Its partial result has the details of its runs. The card draws its own box, so that
 * workers' steps can stand below it as pi's own would.
 */
export const delegateRenderers = (
	current: () => Orchestrator | undefined,
): Pick<ToolDefinition, "renderShell" | "renderCall" | "renderResult"> => ({
	renderShell: "self",
	renderCall(args, theme, context) {
		const title = theme.fg("toolTitle", theme.bold(DELEGATE));
		const box = new Box(context.outputPad, 0, (text) => theme.bg(card.cardColour(context), text));
		box.addChild(new Spacer(1));
		box.addChild(drawnOnce((width) => [`${title} ${card.callSummary(args, screenOf(width))}`]));
		if (context.isPartial) box.addChild(new Spacer(1));
		return box;
	},
	renderResult(result, { expanded, isPartial }, theme, context) {
		const state = context.state as { live?: LiveCard };
		state.live?.dispose();
		state.live = undefined;
		if (!isPartial) {
			// An HTML export draws the result apart from the call, so the result has a box of its own.
			const box = new Box(context.outputPad, 0, (text) => theme.bg(card.cardColour(context), text));
			box.addChild(resultCard(result, expanded, theme, current));
			box.addChild(new Spacer(1));
			return box;
		}
		const orchestrator = current();
		const tui = orchestrator && terminalOf(orchestrator.parent)?.tui;
		if (!orchestrator || !tui) return new Container();
		const ids = card.listedRuns(result.details).map(({ id }) => id);
		state.live = liveCard(orchestrator, ids, { tui, theme }, expanded);
		return state.live;
	},
});
