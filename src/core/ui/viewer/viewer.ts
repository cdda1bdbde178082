import type { LiveRun } from "../../runs/live/live-run.ts";
import type { Run } from "../../runs/run.ts";
import { findLive, findRun, type Runs } from "../../runs/state.ts";
import { type Step, unchanged } from "../../step.ts";
import type { ChangesCommand } from "../commands.ts";
import type { Line, Tone } from "../line.ts";
import { pieces } from "../transcript/shown-text.ts";
import { type Anchor, scrolled, TOP } from "./scrolling.ts";

export interface Viewer {
	/** The run in view. Without one, the viewer shows the diff of the last prompt. */
	readonly id?: string;
	/** Present while a diff is in view in place of the transcript. */
	readonly diff?: readonly Line[];
	/** What the next key goes to: the field for a message, or the question whether `x` was meant. */
	readonly prompt?: "steer" | "stop" | "discard";
	/** Whether tool output and the background are shown whole. */
	readonly expanded?: boolean;
	/** Absent while the view follows the end. */
	readonly anchor?: Anchor;
}

/** The run in view, as it is now. */
export interface RunInView {
	readonly run?: Run;
	readonly live?: LiveRun;
}

export const runInView = ({ id }: Viewer, state: Runs): RunInView => ({
	run: findRun(state, id),
	live: findLive(state, id),
});

export interface KeyFacts extends RunInView {
	readonly ids: readonly string[];
	readonly height: number;
	/** The anchor of what is on screen. */
	readonly shown: Anchor;
}

export type ViewerEvent =
	| { readonly type: "diffWanted"; readonly run?: Run }
	| { readonly type: "diffLoaded"; readonly id?: string; readonly patch: string }
	| { readonly type: "pressed"; readonly key: string; readonly isRepeat: boolean; readonly facts: KeyFacts }
	| { readonly type: "scrolled"; readonly shown: Anchor; readonly rowsUp: number }
	| { readonly type: "reachedEnd" }
	/** The field for a message was left, with Enter or, without a text, with Esc. */
	| { readonly type: "fieldLeft"; readonly text?: string; readonly live?: LiveRun }
	| { readonly type: "failed"; readonly error: string };

export type ViewerEffect =
	/** The command may ask a question, so it is carried out once the viewer has closed. */
	| { readonly type: "close"; readonly command?: ChangesCommand }
	| { readonly type: "stop" | "background"; readonly id: string }
	/** Send the message, and empty the field. */
	| { readonly type: "steer"; readonly id: string; readonly text: string }
	| { readonly type: "loadDiff"; readonly run?: Run };

type ViewerStep = Step<Viewer, ViewerEffect>;

/** Lines are wrapped only when they are in view, and a longer one is split to keep that cheap. */
const MAX_DIFF_LINE = 4000;
const DIFF_TONES: Record<string, Tone> = { "+": "success", "-": "error", " ": "text" };

const diffLines = (patch: string): Line[] =>
	patch.split("\n").flatMap((line) => {
		const tone = DIFF_TONES[line.charAt(0)] ?? "dim";
		return pieces(line, MAX_DIFF_LINE).map((text) => ({ text, tone }));
	});

const showDiff = (viewer: Viewer, run: Run | undefined): ViewerStep => ({
	state: { ...viewer, diff: [{ text: "Reading the changes…", tone: "dim" }], anchor: TOP },
	effects: [{ type: "loadDiff", run }],
});

const showTranscript = ({ expanded }: Viewer, id: string | undefined): ViewerStep => unchanged({ id, expanded });

export const isHeld = ({ run, live }: RunInView): boolean => !live && run?.changes?.held === true;

/** What a key does that scrolls or moves between runs. */
function move(viewer: Viewer, key: string, { ids, height, shown }: KeyFacts): ViewerStep | undefined {
	const scroll = (anchor: Anchor | undefined): ViewerStep => unchanged({ ...viewer, anchor });
	const place = viewer.id === undefined ? undefined : ids.indexOf(viewer.id);
	switch (key) {
		case "up":
			return scroll(scrolled(shown, 1));
		case "down":
			return scroll(scrolled(shown, -1));
		case "pageUp":
			return scroll(scrolled(shown, height - 1));
		case "pageDown":
			return scroll(scrolled(shown, 1 - height));
		case "home":
			return scroll(TOP);
		case "end":
			return scroll(undefined);
		case "left":
			return ids.length === 0 ? undefined : showTranscript(viewer, ids.at((place ?? 0) - 1));
		case "right":
			return ids.length === 0 ? undefined : showTranscript(viewer, ids[((place ?? -1) + 1) % ids.length]);
		default:
			return undefined;
	}
}

function act(viewer: Viewer, key: string, facts: KeyFacts): ViewerStep {
	const { run, live } = facts;
	const ignored = unchanged(viewer);
	const effect = (only: ViewerEffect): ViewerStep => ({ state: viewer, effects: [only] });
	const close = (command?: ChangesCommand): ViewerStep => effect({ type: "close", command });
	switch (key) {
		case "escape":
		case "ctrl+c":
		case "q":
			return viewer.diff && run ? showTranscript(viewer, run.id) : close();
		case "d":
			return viewer.diff && run ? showTranscript(viewer, run.id) : showDiff(viewer, run);
		case "e":
		case "ctrl+o":
			return unchanged({ ...viewer, expanded: !viewer.expanded });
		case "s":
			return live ? unchanged({ ...viewer, prompt: "steer" }) : ignored;
		case "b":
			return live ? effect({ type: "background", id: live.run.id }) : ignored;
		case "x":
			if (live) return unchanged({ ...viewer, prompt: "stop" });
			return isHeld(facts) ? unchanged({ ...viewer, prompt: "discard" }) : ignored;
		case "a":
			return run && isHeld(facts) ? close({ type: "apply", run }) : ignored;
		case "u":
			return live || isHeld(facts) ? ignored : close({ type: "undo", run });
		case "r":
			return live ? ignored : close({ type: "redo" });
		default:
			return ignored;
	}
}

function pressed(
	{ prompt, ...viewer }: Viewer,
	{ key, isRepeat, facts }: ViewerEvent & { type: "pressed" },
): ViewerStep {
	if (prompt === undefined) return move(viewer, key, facts) ?? act(viewer, key, facts);
	// Holding `x` down is not pressing it twice.
	if (isRepeat) return unchanged({ ...viewer, prompt });
	const { run } = facts;
	if (key !== "x" || !run) return unchanged(viewer);
	// A run that ends between the two keys may leave held work, which the user did not mean to discard.
	const effect: ViewerEffect =
		prompt === "discard" ? { type: "close", command: { type: "discard", run } } : { type: "stop", id: run.id };
	return { state: viewer, effects: [effect] };
}

export function reduceViewer(viewer: Viewer, event: ViewerEvent): ViewerStep {
	switch (event.type) {
		case "diffWanted":
			return showDiff(viewer, event.run);
		case "diffLoaded": {
			const isStillWanted = viewer.diff !== undefined && viewer.id === event.id;
			return unchanged(isStillWanted ? { ...viewer, diff: diffLines(event.patch), anchor: TOP } : viewer);
		}
		case "pressed":
			return pressed(viewer, event);
		case "scrolled":
			return unchanged({ ...viewer, anchor: scrolled(event.shown, event.rowsUp) });
		case "reachedEnd":
			return unchanged({ ...viewer, anchor: undefined });
		case "fieldLeft": {
			const { text, live } = event;
			const state = { ...viewer, prompt: undefined };
			if (!text?.trim()) return unchanged(state);
			// If the run has ended meanwhile, the text stays in the field and does not vanish.
			if (!live || live.ending) return unchanged(state);
			return { state: { ...state, anchor: undefined }, effects: [{ type: "steer", id: live.run.id, text }] };
		}
		case "failed":
			return unchanged({ ...viewer, diff: [{ text: event.error, tone: "error" }], anchor: TOP });
	}
}
