import type { LiveRun } from "../runs/live/live-run.ts";
import { findLive, findRun, type Runs } from "../runs/state.ts";
import { plain } from "../text.ts";
import type { Line, Paint, Screen } from "./line.ts";
import { type RowMoment, runRows } from "./rows.ts";
import { BLOCK_SIZE, type BlockList } from "./transcript/blocks.ts";
import { moreRuns, mostPressing, WIDGET_RUNS } from "./widget.ts";

/** The rows that pi's editor and footer, the widget and the card's heading need. */
const RESERVED_ROWS = 14;
const MIN_ROWS = 6;
/** How far back the user can scroll through the steps of a run that is alone. */
const SCROLLING_ROWS = 200;
/** More rows than this for each of several runs are more than one can follow. */
const MAX_ROWS_EACH = 8;
const INDENT = "  ";
/** Each of several runs shows only a few rows, so little of a call needs to be laid out. */
const SMALL_CALL_SIZE = 8000;
/** The row that stands for rows left out. */
const GAP: Line = { text: " …", tone: "dim" };

/** The terminal that a live card is drawn in. */
export interface Viewport {
	readonly rows: number;
	/** pi scrolls the conversation itself. Otherwise it redraws all of it when a row above the screen changes. */
	readonly isFullscreen: boolean;
}

/** How many runs have a row in a live card. */
export const rowsForRuns = ({ rows }: Viewport): number => Math.max(MIN_ROWS, rows - RESERVED_ROWS - WIDGET_RUNS);

/** How many rows of steps each working run of a live card gets. Several runs must all be in view. */
export function rowsForSteps({ rows, isFullscreen }: Viewport, listed: number, working: number): number {
	if (listed === 1) return isFullscreen ? SCROLLING_ROWS : Math.max(MIN_ROWS, rows - RESERVED_ROWS);
	// Each run has a row in the card, and some have one in the widget.
	const free = rows - RESERVED_ROWS - listed - Math.min(listed - 1, WIDGET_RUNS);
	return Math.max(0, Math.min(MAX_ROWS_EACH, Math.floor(free / Math.max(1, working))));
}

const isBlank = (row: string): boolean => plain(row).trim() === "";

/** A call that is too tall keeps its first rows, which say what it is. */
function cropCall(rows: readonly string[], room: number, gap: string): string[] {
	const title = rows.findIndex((row) => !isBlank(row));
	const head = rows.slice(0, title + 1);
	const left = room - head.length - 1;
	return left > 0 ? [...head, gap, ...rows.slice(-left)] : rows.slice(title, title + room);
}

/** The rows of the latest steps that fit in `room`. The earliest of them may be cut. */
export function latestRows(steps: BlockList, room: number, gap: string): string[] {
	let rows: string[] = [];
	for (let index = steps.length - 1; index >= 0 && rows.length < room; index--) {
		const own = steps.rowsOf(index);
		const left = room - rows.length;
		if (own.length <= left) rows = own.concat(rows);
		else if (steps.isCall(index)) return cropCall(own, left, gap).concat(rows);
		else return own.slice(-left).concat(rows);
	}
	return rows;
}

/** Where a live card shows the latest steps of a run. */
export interface StepsPlace {
	readonly live: LiveRun;
	readonly room: number;
	readonly width: number;
	readonly callSize: number;
	readonly isAlone: boolean;
}

/** The steps of one of several runs are indented under its row, and have no room for blank rows. */
export function stepRows(steps: BlockList, { room, isAlone }: StepsPlace, paint: Paint): string[] {
	if (isAlone) return latestRows(steps, room, paint(GAP));
	const rowsOf = (index: number): string[] => steps.rowsOf(index).filter((row) => !isBlank(row));
	return latestRows({ ...steps, rowsOf }, room, paint(GAP)).map((row) => INDENT + row);
}

/** A live card from top to bottom. One run looks like plain pi; several each get a row and a few steps under it. */
export function liveCardParts(
	ids: readonly string[],
	state: Runs,
	screen: Screen,
	viewport: Viewport,
	moment: RowMoment,
): (Line | StepsPlace)[] {
	const all = ids.flatMap((id) => findRun(state, id) ?? []);
	const listed = mostPressing(all, rowsForRuns(viewport), state, moment.asker);
	const working = listed.filter(({ status }) => status === "running");
	const room = rowsForSteps(viewport, listed.length, working.length);
	const parts = runRows(listed, state, screen, moment).flatMap((row, index): (Line | StepsPlace)[] => {
		const live = findLive(state, listed[index]?.id);
		if (live?.run.status !== "running" || room === 0) return [row];
		// The widget has the row of a run that is alone.
		if (ids.length === 1) return [{ live, room, width: screen.width, callSize: BLOCK_SIZE, isAlone: true }];
		const width = Math.max(1, screen.width - INDENT.length);
		return [row, { live, room, width, callSize: SMALL_CALL_SIZE, isAlone: false }];
	});
	const leftOut = all.length - listed.length;
	return leftOut > 0 ? [...parts, { text: moreRuns(leftOut), tone: "dim" }] : parts;
}
