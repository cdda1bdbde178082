import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { matchesKey, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { lastResult } from "../../core/caches.ts";
import type { UndoQuestion } from "../../core/changes/undo/undo-text.ts";
import { answerOf, QUESTION_KEYS, questionHeight, questionRows, reduceTop } from "../../core/ui/yes-or-no.ts";
import { createStateStore } from "../store.ts";
import { drawing, painter } from "./screen.ts";

/** Asks yes or no. pi's own dialog cannot scroll, so the TUI gets one that can. */
export async function askYesOrNo(ctx: ExtensionContext, { title, lines }: UndoQuestion): Promise<boolean> {
	if (ctx.mode !== "tui") return ctx.ui.confirm(title, lines.join("\n"));
	const answer = await ctx.ui.custom<boolean>((tui, theme, _keys, done) => {
		const height = (): number => questionHeight(tui.terminal.rows);
		const wrapped = lastResult((width: number) => ({
			title: wrapTextWithAnsi(title, width),
			rows: lines.flatMap((line) => wrapTextWithAnsi(line, width)),
			width,
		}));
		const store = createStateStore(0, reduceTop);
		return {
			...drawing((width) => questionRows(wrapped(width), store.state(), height(), painter(theme))),
			handleInput(data) {
				const key = QUESTION_KEYS.find((name) => matchesKey(data, name));
				const given = answerOf(key);
				if (given !== undefined) return done(given);
				store.dispatch({ key, rows: wrapped(tui.terminal.columns).rows.length, height: height() });
				tui.requestRender();
			},
		};
	});
	return answer === true;
}
