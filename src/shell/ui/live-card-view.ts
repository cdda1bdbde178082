import type { Component } from "@earendil-works/pi-tui";
import { cached } from "../../core/caches.ts";
import { momentOf } from "../../core/ui/dialogs.ts";
import { liveCardParts, type StepsPlace, stepRows } from "../../core/ui/live-card.ts";
import type { Orchestrator } from "../orchestrator.ts";
import { drawing, painter, type Surface, screenOf } from "./screen.ts";
import { createTranscriptView, type TranscriptView } from "./transcript-view.ts";

export interface LiveCard extends Component {
	readonly dispose: () => void;
}

/** The latest steps of a call's runs. */
export function liveCard(
	orchestrator: Orchestrator,
	ids: readonly string[],
	surface: Surface,
	expanded: boolean,
): LiveCard {
	const { runs, dialogs } = orchestrator;
	const paint = painter(surface.theme);
	const views = new Map<string, TranscriptView>();

	function stepsOf(place: StepsPlace): string[] {
		const { run } = place.live;
		const view = cached(views, run.id, () => createTranscriptView(orchestrator, surface, run, "steps"));
		return view.withRows({ ...place, run, expanded }, (steps) => stepRows(steps, place, paint));
	}

	function draw(width: number): string[] {
		const moment = momentOf(dialogs.state(), Date.now(), true);
		const viewport = { rows: surface.tui.terminal.rows, isFullscreen: surface.tui.mode === "fullscreen" };
		const parts = liveCardParts(ids, runs.state(), screenOf(width), viewport, moment);
		return parts.flatMap((part) => ("live" in part ? stepsOf(part) : paint(part)));
	}

	return {
		...drawing(draw),
		dispose() {
			for (const view of views.values()) view.forgetComponents();
		},
	};
}
