import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { TUI } from "@earendil-works/pi-tui";
import { momentOf } from "../../core/ui/dialogs.ts";
import { type Line, PLAIN_WIDTH } from "../../core/ui/line.ts";
import { neverDrawn, reduceRedraws } from "../../core/ui/redraws.ts";
import { widgetLines } from "../../core/ui/widget.ts";
import type { Orchestrator } from "../orchestrator.ts";
import { createStore } from "../store.ts";
import { drawing, painter, screenOf } from "./screen.ts";

export const WIDGET = "orchestrator";

type Lines = (width: number) => Line[];

function redrawInTerminal(ctx: ExtensionContext, lines: Lines): () => void {
	let terminal: TUI | undefined;
	return () => {
		if (terminal) return terminal.requestRender();
		ctx.ui.setWidget(WIDGET, (tui, theme) => {
			terminal = tui;
			return drawing((width) => lines(width).map(painter(theme)));
		});
	};
}

function sendWhenChanged(ctx: ExtensionContext, lines: Lines): () => void {
	let sent = "";
	return () => {
		if (!ctx.hasUI) return;
		const texts = lines(PLAIN_WIDTH).map(({ text }) => text);
		if (texts.join("\n") === sent) return;
		sent = texts.join("\n");
		ctx.ui.setWidget(WIDGET, texts);
	};
}

/** Shows the fleet above the editor, or to an RPC client. */
export function showWidget({ parent: { ctx }, gate, runs, dialogs }: Orchestrator): void {
	const animated = ctx.mode === "tui";
	function lines(width: number): Line[] {
		const moment = momentOf(dialogs.state(), Date.now(), animated);
		return widgetLines(gate.status(), runs.state(), screenOf(width), moment);
	}
	const { connect, dispatch } = createStore(neverDrawn(animated), reduceRedraws);
	const perform = animated ? redrawInTerminal(ctx, lines) : sendWhenChanged(ctx, lines);
	connect({ perform, failed: () => ({ type: "failed" }) });
	gate.subscribe(() => dispatch({ type: "gateChanged", at: Date.now() }));
	runs.subscribe((state, before) => dispatch({ type: "runsChanged", state, before, at: Date.now() }));
	dialogs.subscribe((state, before) => dispatch({ type: "dialogsChanged", state, before, at: Date.now() }));
}
