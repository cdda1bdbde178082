import { stripVTControlCharacters } from "node:util";
import type { Theme } from "@earendil-works/pi-coding-agent";
import { type Component, type TUI, truncateToWidth, visibleWidth } from "@earendil-works/pi-tui";
import type { Paint, Screen } from "../../core/ui/line.ts";

/** Where a component is drawn. */
export interface Surface {
	readonly tui: TUI;
	readonly theme: Theme;
}

export const screenOf = (width: number): Screen => ({
	width,
	measure: visibleWidth,
	truncate: (text, most) =>
		visibleWidth(text) <= most ? text : stripVTControlCharacters(truncateToWidth(text, most, "…")),
});

export const painter =
	(theme: Theme): Paint =>
	({ text, tone }) =>
		theme.fg(tone, text);

/** A component that draws afresh each time. pi crashes on a line that is too wide, so none gets past this. */
export const drawing = (draw: (width: number) => readonly string[]): Component => ({
	render: (width) => draw(width).map((line) => (visibleWidth(line) > width ? truncateToWidth(line, width, "") : line)),
	invalidate: () => {},
});

/** A component that draws again only when its width or `version` changes. pi renders thousands of cards on each frame. */
export function drawnOnce(draw: (width: number) => readonly string[], version: () => unknown = () => 0): Component {
	let last: { width: number; version: unknown; rows: readonly string[] } | undefined;
	return {
		render(width) {
			if (last?.width !== width || last.version !== version()) {
				last = { width, version: version(), rows: drawing(draw).render(width) };
			}
			return last.rows;
		},
		invalidate() {
			last = undefined;
		},
	};
}
