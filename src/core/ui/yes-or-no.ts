import { UNDO_TEXT } from "../changes/undo/undo-text.ts";
import { border, type Paint } from "./line.ts";

// A question whose text scrolls.

/** The rows that pi's footer, our widget, the borders, the title and the keys need. */
const OTHER_ROWS = 12;

export const QUESTION_KEYS = [
	"enter",
	"y",
	"escape",
	"n",
	"ctrl+c",
	"up",
	"down",
	"pageUp",
	"pageDown",
	"home",
	"end",
] as const;

export const questionHeight = (terminalRows: number): number => Math.max(3, terminalRows - OTHER_ROWS);

/** The nearest first row to `top` that leaves no room unused. */
const topInView = (top: number, rows: number, height: number): number => Math.max(0, Math.min(top, rows - height));

/** The question as it is wrapped to the screen. */
export interface WrappedQuestion {
	readonly title: readonly string[];
	readonly rows: readonly string[];
	readonly width: number;
}

type Key = (typeof QUESTION_KEYS)[number] | undefined;

export function answerOf(key: Key): boolean | undefined {
	if (key === "enter" || key === "y") return true;
	return key === "escape" || key === "n" || key === "ctrl+c" ? false : undefined;
}

/** The first row in view after a key. */
export function reduceTop(top: number, { key, rows, height }: { key: Key; rows: number; height: number }): number {
	const moves: Partial<Record<string, number>> = {
		up: -1,
		down: 1,
		pageUp: -height,
		pageDown: height,
		home: -rows,
		end: rows,
	};
	// The terminal may have grown since the last key.
	const shown = topInView(top, rows, height);
	return topInView(shown + (moves[String(key)] ?? 0), rows, height);
}

export function questionRows(
	{ title, rows, width }: WrappedQuestion,
	top: number,
	height: number,
	paint: Paint,
): string[] {
	const first = topInView(top, rows.length, height);
	const shown = rows.slice(first, first + height);
	const rule = paint(border(width));
	const heading = title.map((text) => paint({ text, tone: "accent" }));
	const keys = paint({ text: UNDO_TEXT.keys(first, shown.length, rows.length), tone: "dim" });
	return [rule, ...heading, ...shown, keys, rule];
}
