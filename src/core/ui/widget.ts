import { type GateStatus, labelWith } from "../gate/projection.ts";
import type { Run, Status } from "../runs/run.ts";
import { allRuns, liveIds, type Runs } from "../runs/state.ts";
import { formatCost } from "../text.ts";
import { SHORTCUT } from "./commands.ts";
import type { Line, Screen } from "./line.ts";
import { type RowMoment, runRows } from "./rows.ts";

export interface WidgetMoment extends RowMoment {
	/** A dialog is kept off the screen until the user is ready for it. */
	readonly dialogWaits?: boolean;
}

/** How many runs have a row in the widget. */
export const WIDGET_RUNS = 5;
const BY_URGENCY: readonly Status[] = ["failed", "stopped", "running", "queued", "completed", "cancelled"];
const TALLY_ORDER: readonly Status[] = ["running", "queued", "completed", "failed", "stopped", "cancelled"];
const DIALOG_HINT = `  /fleet answer or ${SHORTCUT} opens the approval`;

/** The `most` runs that most need the user's attention, in the order given. */
export function mostPressing(runs: readonly Run[], most: number, state: Runs, asker: string | undefined): Run[] {
	const asking = new Set(state.live.filter(({ approvals }) => approvals.length > 0).map(({ run }) => run.id));
	const undelivered = new Set([...liveIds(state), ...state.owed.map(({ id }) => id)]);
	function rank({ id, status }: Run): number {
		if (id === asker) return -2;
		if (asking.has(id)) return -1;
		// A failure that the orchestrator has been told of no longer takes the row of a live run.
		return BY_URGENCY.indexOf(status) + (undelivered.has(id) ? 0 : BY_URGENCY.length);
	}
	const chosen = new Set(runs.toSorted((a, b) => rank(a) - rank(b)).slice(0, most));
	return runs.filter((run) => chosen.has(run));
}

export const moreRuns = (amount: number): string => `  +${amount} more · /fleet`;

function summaryOf(runs: readonly Run[]): string {
	const tally = TALLY_ORDER.flatMap((status) => {
		const amount = runs.filter((run) => run.status === status).length;
		return amount > 0 ? `${amount} ${status === "completed" ? "done" : status}` : [];
	});
	return `${tally.join(", ")} · ${formatCost(runs.reduce((sum, run) => sum + run.cost, 0))}`;
}

/** The label while the fleet is idle; a summary and the most pressing runs while it is not. */
export function widgetLines(status: GateStatus, state: Runs, screen: Screen, moment: WidgetMoment): Line[] {
	const { engaged, label, subagent } = status;
	const line = (text: string, tone: Line["tone"]): Line => ({ text: screen.truncate(text, screen.width), tone });
	if (state.live.length === 0) return [line(label, "dim")];
	const runs = allRuns(state, state.recentFrom);
	const lines = [
		line(labelWith(engaged, summaryOf(runs), subagent), "dim"),
		...runRows(mostPressing(runs, WIDGET_RUNS, state, moment.asker), state, screen, moment),
	];
	if (runs.length > WIDGET_RUNS) lines.push(line(moreRuns(runs.length - WIDGET_RUNS), "dim"));
	if (moment.dialogWaits) lines.push(line(DIALOG_HINT, "warning"));
	return lines;
}
