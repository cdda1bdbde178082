import type { Component, Focusable } from "@earendil-works/pi-tui";
import { Input, isKeyRepeat, matchesKey, parseKey, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import type { Run } from "../../core/runs/run.ts";
import { allRuns } from "../../core/runs/state.ts";
import { type ChangesCommand, STOPPED_BY_USER } from "../../core/ui/commands.ts";
import * as frame from "../../core/ui/viewer/frame.ts";
import { type Scrollable, type Window, windowOf } from "../../core/ui/viewer/scrolling.ts";
import type { RunInView, Viewer, ViewerEffect, ViewerEvent } from "../../core/ui/viewer/viewer.ts";
import { reduceViewer, runInView } from "../../core/ui/viewer/viewer.ts";
import type { Orchestrator } from "../orchestrator.ts";
import { createStore } from "../store.ts";
import { drawing, painter, type Surface, screenOf } from "./screen.ts";
import { createTranscriptView, type TranscriptView } from "./transcript-view.ts";

interface Opening {
	/** Without a run, the viewer shows the last prompt's diff. */
	readonly run?: Run;
	readonly page: "view" | "diff";
}

/** parseKey does not know Home and End as tmux sends them. */
const keyName = (data: string): string =>
	parseKey(data) ?? (["home", "end"] as const).find((key) => matchesKey(data, key)) ?? data;

function createViewer(
	orchestrator: Orchestrator,
	opening: Opening,
	surface: Surface,
	close: (command?: ChangesCommand) => void,
): Component & Focusable & { dispose: () => void } {
	const { runs, changes } = orchestrator;
	const { tui, theme } = surface;
	const paint = painter(theme);
	const store = createStore<Viewer, ViewerEvent, ViewerEffect>({ id: opening.run?.id }, reduceViewer);
	const field = new Input({ prompt: frame.STEER_PROMPT });
	const inView = (): RunInView => runInView(store.state(), runs.state());
	const bodyHeight = (): number => frame.viewerBodyHeight(tui.terminal.rows);
	/** Only one run's transcript is kept at a time. */
	let transcript: TranscriptView | undefined;
	const forgetComponents = (): void => transcript?.forgetComponents();

	function windowNow(width = tui.terminal.columns): Window {
		const { diff, anchor, expanded = false } = store.state();
		const { run, live } = inView();
		const partInView = (list: Scrollable): Window => windowOf(list, anchor, bodyHeight());
		if (diff || !run) return partInView(frame.diffList(diff ?? [], width, wrapTextWithAnsi, paint));
		if (transcript?.id !== run.id) {
			forgetComponents();
			transcript = createTranscriptView(orchestrator, surface, run, "whole");
		}
		return transcript.withRows({ run, live, width, expanded }, partInView);
	}

	async function perform(effect: ViewerEffect): Promise<void> {
		switch (effect.type) {
			case "close":
				return close(effect.command);
			case "stop":
				return runs.send({ type: "cancelled", ids: [effect.id], reason: STOPPED_BY_USER });
			case "background":
				return runs.send({ type: "backgrounded", id: effect.id });
			case "steer":
				field.setValue("");
				return runs.steer(effect.id, effect.text);
			case "loadDiff":
				return store.dispatch({ type: "diffLoaded", id: effect.run?.id, patch: await changes.diff(effect.run) });
		}
	}

	function draw(width: number): string[] {
		const viewer = store.state();
		const screen = screenOf(width);
		const heading = frame.viewerHeading(viewer, inView(), runs.state(), screen, Date.now()).map(paint);
		const footer =
			viewer.prompt === "steer" ? field.render(width) : [paint(frame.viewerHints(viewer, inView(), width))];
		return frame.coverScreen({ heading, body: windowNow(width).rows, footer }, bodyHeight(), screen);
	}

	/** Sends an event that may scroll. A view that comes to the end follows it from then on. */
	function navigate(event: ViewerEvent): void {
		const { anchor } = store.state();
		store.dispatch(event);
		if (store.state().anchor !== anchor && windowNow().atEnd) store.dispatch({ type: "reachedEnd" });
	}

	field.onEscape = () => store.dispatch({ type: "fieldLeft" });
	field.onSubmit = (text) => store.dispatch({ type: "fieldLeft", text, live: inView().live });
	store.subscribe((viewer, before) => {
		if (viewer.expanded !== before.expanded) forgetComponents();
		tui.requestRender();
	});
	store.connect({ perform, failed: (_effect, error) => ({ type: "failed", error }) });
	if (opening.page === "diff") store.dispatch({ type: "diffWanted", run: opening.run });

	return {
		render: drawing(draw).render,
		invalidate: forgetComponents,
		dispose: forgetComponents,
		get focused() {
			return field.focused;
		},
		set focused(value) {
			field.focused = value;
		},
		handleMouse({ wheelDelta }) {
			if (!wheelDelta) return undefined;
			navigate({ type: "scrolled", shown: windowNow().anchor, rowsUp: -wheelDelta });
			return { handled: true };
		},
		handleInput(data) {
			if (store.state().prompt === "steer") return field.handleInput(data);
			const ids = allRuns(runs.state()).map(({ id }) => id);
			const facts = { ...inView(), ids, height: bodyHeight(), shown: windowNow().anchor };
			navigate({ type: "pressed", key: keyName(data), isRepeat: isKeyRepeat(data), facts });
		},
	};
}

/** Resolves to the command that closed the viewer, if one did. */
export const openViewer = (orchestrator: Orchestrator, opening: Opening): Promise<ChangesCommand | undefined> =>
	orchestrator.parent.ctx.ui.custom<ChangesCommand | undefined>(
		(tui, theme, _keys, close) => createViewer(orchestrator, opening, { tui, theme }, close),
		{ overlay: true, overlayOptions: { width: "100%", maxHeight: "100%", anchor: "top-left" } },
	);
