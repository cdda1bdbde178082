import type { Runs } from "../../runs/state.ts";
import { count, plain } from "../../text.ts";
import type { Line, Paint, Screen, Wrap } from "../line.ts";
import { runRows } from "../rows.ts";
import type { Scrollable } from "./scrolling.ts";
import { isHeld, type RunInView, type Viewer } from "./viewer.ts";

export const STEER_PROMPT = "steer › ";
const LAST_PROMPT_HEADING: Line = { text: "Changes of the last prompt", tone: "accent" };

/** The rule under the heading. */
export function viewerRule({ diff }: Viewer, { live }: RunInView, runCount: number, width: number): Line {
	const what = live ? "diff so far · " : "diff · ";
	return { text: `── ${diff ? what : ""}${count(runCount, "run")} `.padEnd(width, "─"), tone: "dim" };
}

function actionHints(inView: RunInView): string[] {
	const { run, live } = inView;
	if (live) return live.run.background ? ["s steer", "x stop"] : ["s steer", "x stop", "b background"];
	if (isHeld(inView)) return ["a apply", "x discard"];
	if (!run) return ["u undo", "r redo"];
	return [run.undone ? "r redo" : "u undo"];
}

/** The keys that work now. The least useful ones are left out where the screen is narrow. */
export function viewerHints({ prompt, diff, expanded }: Viewer, inView: RunInView, width: number): Line {
	const { run, live } = inView;
	if (prompt === "stop") return { text: `x again stops run ${run?.id}`, tone: "warning" };
	if (prompt === "discard") return { text: `x again discards the work of run ${run?.id}`, tone: "warning" };
	if (live?.approvals.length) return { text: "needs approval: esc to answer", tone: "warning" };
	const views = diff ? ["d transcript"] : ["d diff", expanded ? "e fold" : "e expand"];
	const hints = ["esc", ...actionHints(inView), ...(run ? views : []), "←→ runs", "↑↓ scroll"];
	const fitting = hints.filter((_, index) => hints.slice(0, index + 1).join(" · ").length <= width);
	return { text: fitting.join(" · "), tone: "dim" };
}

/** The row of the run in view, and the rule under it. */
export function viewerHeading(viewer: Viewer, inView: RunInView, state: Runs, screen: Screen, now: number): Line[] {
	const rows = inView.run ? runRows([inView.run], state, screen, { now, animated: true }) : [LAST_PROMPT_HEADING];
	return [...rows, viewerRule(viewer, inView, state.ended.length + state.live.length, screen.width)];
}

/** The heading, its rule and the footer. */
const FRAME_ROWS = 3;

export const viewerBodyHeight = (terminalRows: number): number => Math.max(1, terminalRows - FRAME_ROWS);

/** A diff as a list. A line is wrapped only when it is asked for. */
export const diffList = (lines: readonly Line[], width: number, wrap: Wrap, paint: Paint): Scrollable => ({
	length: lines.length,
	rowsOf(index) {
		const line = lines[index];
		return line ? wrap(plain(line.text), width).map((text) => paint({ ...line, text })) : [""];
	},
});

/** The viewer lies over the conversation, so it fills every row and column. */
export function coverScreen(
	{ heading, body, footer }: Readonly<Record<"heading" | "body" | "footer", readonly string[]>>,
	bodyHeight: number,
	{ width, measure }: Screen,
): string[] {
	const filler = Array<string>(bodyHeight - body.length).fill("");
	return [...heading, ...body, ...filler, ...footer].map((row) => row + " ".repeat(Math.max(0, width - measure(row))));
}
