import { formatLines } from "../changes/receipt-lines.ts";
import type { LiveRun } from "../runs/live/live-run.ts";
import { elapsed, type Run, type Status } from "../runs/run.ts";
import { findLive, type Runs } from "../runs/state.ts";
import { count, formatCost, formatDuration, oneLine } from "../text.ts";
import type { Line, Screen, Tone } from "./line.ts";
import { titleOf } from "./titles.ts";

/** What a row shows besides the state of its run. */
export interface RowMoment {
	readonly now: number;
	/** Whether a working run gets a spinner. */
	readonly animated?: boolean;
	/** The run whose dialog is open, or opens next. */
	readonly asker?: string;
}

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const SPINNER_FRAME_MS = 100;
/** A call that takes this long shows its time. */
const SLOW_CALL_MS = 2000;
/** A title tells its task from those of this many rows above and below. */
const NEIGHBOURS = 5;
/** The narrowest screen that has each column. */
const MIN_WIDTH = { title: 32, agent: 44, time: 60, cost: 72 };
/** The mark and the space after it, and the gaps before the title and the activity. */
const FIXED_WIDTH = 6;
/** A live run's activity keeps this much room even while it is short, so that titles do not jump. */
const ACTIVITY_WIDTH = 24;
const MIN_TITLE_SHARE = 0.4;

/** None is a dingbat, such as ✓. To measure one, pi compiles its pattern of all emoji, which stalls it for 30 ms. */
const MARKS: Record<Status, Line> = {
	queued: { text: "·", tone: "dim" },
	running: { text: "▸", tone: "accent" },
	completed: { text: "√", tone: "success" },
	failed: { text: "×", tone: "error" },
	stopped: { text: "■", tone: "warning" },
	cancelled: { text: "⊘", tone: "dim" },
};

function outcomeOf({ status, reason, undone, changes, toolCalls }: Run): string {
	if (undone) return "undone";
	if (reason) return `${status}: ${reason}`;
	if (changes) {
		const files = changes.edited.total + changes.commanded.total;
		if (files > 0) return `${changes.held ? "held: " : ""}${count(files, "file")} ${formatLines(changes.lines)}`;
		if (changes.unattributed.total > 0) return `${count(changes.unattributed.total, "file")}, author unknown`;
	}
	return toolCalls === 0 ? "no tool calls" : count(toolCalls, "tool call");
}

function activityOf(
	{ run, ending, approvals, activity, waiting }: LiveRun,
	{ now, asker = run.id }: RowMoment,
): string {
	if (ending) return "ending";
	if (approvals[0]) return `${asker === run.id ? "needs approval" : "waits to ask"}: ${approvals[0]}`;
	const [call] = activity;
	if (!call) return waiting ?? (run.status === "queued" ? "queued" : "thinking");
	const duration = now - call.since;
	return duration < SLOW_CALL_MS ? call.detail : `${oneLine(call.detail, 60)} (${formatDuration(duration)})`;
}

function markOf(run: Run, live: LiveRun | undefined, { now, animated }: RowMoment): { text: string; tone: Tone } {
	if (live?.approvals.length) return { text: "?", tone: "warning" };
	const mark = MARKS[run.status];
	if (!animated || run.status !== "running") return mark;
	return { ...mark, text: SPINNER.charAt(Math.floor(now / SPINNER_FRAME_MS) % SPINNER.length) };
}

/** A line for each run, in columns. Narrow screens lose the cost, the time, the agent and then the task. */
export function runRows(runs: readonly Run[], state: Runs, screen: Screen, moment: RowMoment): Line[] {
	const { width, measure, truncate } = screen;
	const widest = (cells: readonly string[]): number => Math.max(0, ...cells.map(measure));

	function column(cells: readonly string[], most: number, align: "left" | "right"): string[] {
		const size = Math.min(most, widest(cells));
		return cells.map((cell) => {
			const text = truncate(cell, size);
			const gap = " ".repeat(Math.max(0, size - measure(text)));
			return align === "left" ? text + gap : gap + text;
		});
	}
	const cellsOf = (name: keyof typeof MIN_WIDTH, cellOf: (run: Run, index: number) => string): string[] =>
		runs.map((run, index) => (width < MIN_WIDTH[name] ? "" : cellOf(run, index)));

	const idCells = runs.map(({ id }) => id);
	const agentCells = cellsOf("agent", ({ agent }) => ` ${oneLine(agent)}`);
	const timeCells = cellsOf("time", (run) => `  ${formatDuration(elapsed(run, moment.now))}`);
	const costCells = cellsOf("cost", ({ cost }) => `  ${formatCost(cost)}`);
	const ids = column(idCells, width, "right");
	const agents = column(agentCells, Math.floor(width / 5), "left");
	const times = column(timeCells, width, "right");
	const costs = column(costCells, width, "right");
	const room = width - FIXED_WIDTH - widest(ids) - widest(agents) - widest(times) - widest(costs);

	const lives = runs.map(({ id }) => findLive(state, id));
	const activityCells = runs.map((run, index) => {
		const live = lives[index];
		return oneLine(live ? activityOf(live, moment) : outcomeOf(run));
	});
	const leftByActivity = room - Math.max(lives.some(Boolean) ? ACTIVITY_WIDTH : 0, widest(activityCells));
	const titleRoom = Math.max(0, Math.floor(room * MIN_TITLE_SHARE), leftByActivity);
	const tasks = runs.map(({ task }) => task);
	const titleCells = cellsOf("title", ({ task }, index) => {
		const neighbours = tasks.slice(Math.max(0, index - NEIGHBOURS), index + NEIGHBOURS);
		return titleOf(task, neighbours, (title) => measure(title) < titleRoom);
	});
	const titles = column(titleCells, titleRoom, "left");
	const activities = column(activityCells, Math.max(0, room - widest(titles)), "left");

	return runs.map((run, index) => {
		const mark = markOf(run, lives[index], moment);
		const name = `${mark.text} ${ids[index]}${agents[index]}`;
		const cells = [name, titles[index], `${activities[index]}${times[index]}${costs[index]}`];
		return { text: truncate(cells.filter(Boolean).join("  ").trimEnd(), width), tone: mark.tone };
	});
}
