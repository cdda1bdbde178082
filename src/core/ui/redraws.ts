import type { LiveRun } from "../runs/live/live-run.ts";
import type { Runs } from "../runs/state.ts";
import { type Step, unchanged } from "../step.ts";
import type { DialogQueue } from "./dialogs.ts";

const SHOWN_OF_LIVE_RUN: readonly (keyof LiveRun)[] = ["run", "activity", "approvals", "waiting", "ending"];

/** Whether the widget shows the same of both states at one time. Most events are streamed pieces, which it ignores. */
export function looksSame(a: Runs, b: Runs): boolean {
	if (a.ended !== b.ended || a.owed.length !== b.owed.length || a.live.length !== b.live.length) return false;
	return a.live.every((live, index) => SHOWN_OF_LIVE_RUN.every((key) => live[key] === b.live[index]?.[key]));
}

/** How often the passing of time is shown. In the TUI, these frames also carry workers' streamed text. */
const TUI_FRAME_MS = 33;
const RPC_FRAME_MS = 1000;
/** Each update for an RPC client is drawn and sent at once, so changes are gathered for this long. */
const RPC_GATHER_MS = 90;

/** When the widget was drawn. */
export interface Redraws {
	readonly animated: boolean;
	readonly shownAt: number;
	/** Something that it shows has changed since. */
	readonly isStale: boolean;
}

interface Change<State> {
	readonly state: State;
	readonly before: State;
	readonly at: number;
}

export type RedrawEvent =
	| { readonly type: "gateChanged"; readonly at: number }
	| ({ readonly type: "runsChanged" } & Change<Runs>)
	| ({ readonly type: "dialogsChanged" } & Change<DialogQueue>)
	/** The session has been disposed of. */
	| { readonly type: "failed" };

export const neverDrawn = (animated: boolean): Redraws => ({ animated, shownAt: 0, isStale: false });

/** Ticks come while runs are live, and bring what was held back. */
function isDue({ animated, isStale, shownAt }: Redraws, { state, before, at }: Change<Runs>): boolean {
	const msSinceShown = at - shownAt;
	if (animated) return isStale || msSinceShown >= TUI_FRAME_MS;
	if (!isStale) return msSinceShown >= RPC_FRAME_MS;
	const isOrWasIdle = state.live.length === 0 || before.live.length === 0;
	return isOrWasIdle || msSinceShown >= RPC_GATHER_MS;
}

type RedrawStep = Step<Redraws, { readonly type: "draw" }>;

const draw = ({ animated }: Redraws, at: number): RedrawStep => ({
	state: { animated, shownAt: at, isStale: false },
	effects: [{ type: "draw" }],
});

export function reduceRedraws(redraws: Redraws, event: RedrawEvent): RedrawStep {
	switch (event.type) {
		case "gateChanged":
			return draw(redraws, event.at);
		case "runsChanged": {
			const next = looksSame(event.state, event.before) ? redraws : { ...redraws, isStale: true };
			return isDue(next, event) ? draw(next, event.at) : unchanged(next);
		}
		case "dialogsChanged": {
			const { state, before, at } = event;
			const isSame = state.dialogs === before.dialogs && state.stage === before.stage;
			return isSame ? unchanged(redraws) : draw(redraws, at);
		}
		case "failed":
			return unchanged(redraws);
	}
}
