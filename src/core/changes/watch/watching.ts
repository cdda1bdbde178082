import { pathsOf } from "../file-step.ts";
import { isWithin, isWithinAny } from "../real-paths.ts";
import { CAVEATS } from "../summarize.ts";
import {
	type Attribution,
	type AttributionEvent,
	hasRunWithCommands,
	isRunningCommand,
	NOTHING_KNOWN,
	reduceAttribution,
	type Sighting,
} from "./attribution.ts";
import type { Baseline } from "./baseline.ts";
import { FULL_ROOM, MB, type Room } from "./coverage.ts";
import type { Refs } from "./git-output.ts";
import type { Listing } from "./listing.ts";

/** Which folder is watched. */
export interface Subject {
	readonly root: string;
	/** For a private copy, the folder that it stands for. */
	readonly original?: string;
	readonly baseline?: Baseline;
}

/** All that a watcher knows. */
export interface Watching extends Attribution {
	readonly subject: Subject;
	readonly room: Room;
	/** The highest number that a call has had. */
	readonly lastCall: number;
	/** When the last snapshot began. */
	readonly lastSnapshotAt: number;
	/** When it ended. Absent while one is being taken. */
	readonly quietSince?: number;
	/** git has failed to list the folder, perhaps because it has lost objects that the baseline borrows. */
	readonly hasFailed: boolean;
	/** Why git is not asked again. One that timed out would hold up every command. */
	readonly failure?: string;
}

export type WatchingEvent =
	| AttributionEvent
	| { readonly type: "subject"; readonly subject: Subject }
	/** Without a `failure`, git may be asked again. */
	| { readonly type: "gitFailed"; readonly failure?: string }
	| { readonly type: "snapshotBegan" }
	| { readonly type: "snapshotEnded"; readonly beganAt: number; readonly at: number; readonly room: Room };

export function reduceWatching(state: Watching, event: WatchingEvent): Watching {
	switch (event.type) {
		case "subject":
			return { ...state, subject: event.subject, failure: undefined };
		case "gitFailed":
			return { ...state, hasFailed: true, failure: event.failure };
		case "snapshotBegan":
			return { ...state, quietSince: undefined };
		case "snapshotEnded":
			return { ...state, lastSnapshotAt: event.beganAt, quietSince: event.at, room: event.room };
		case "commandStarted":
			return { ...state, ...reduceAttribution(state, event), lastCall: Math.max(state.lastCall, event.command.call) };
		case "editStarted":
			return { ...state, ...reduceAttribution(state, event), lastCall: Math.max(state.lastCall, event.call) };
		default:
			return { ...state, ...reduceAttribution(state, event) };
	}
}

/** `past` are the events of a process that has died. */
export const watchingOf = (subject: Subject, past: readonly WatchingEvent[]): Watching =>
	past.reduce(reduceWatching, {
		...NOTHING_KNOWN,
		subject,
		room: FULL_ROOM,
		lastCall: 0,
		lastSnapshotAt: 0,
		hasFailed: false,
	});

/** A folder that has been listed without git stays so, and a private copy is given its baseline. */
export const mayGetBaseline = ({ passedOver, subject }: Watching): boolean =>
	!passedOver && !subject.original && !subject.baseline;

/** The files in a private copy have git's modes, and those of a small repository are saved with theirs. */
export const needsModes = ({ subject }: Watching): boolean => !subject.original && subject.baseline?.borrows === true;

/** Modes are read afresh before a run's first command, unless another run's commands depend on those that are known. */
export const areModesStale = (state: Watching): boolean => !state.subject.original && !hasRunWithCommands(state);

/** git lists no file whose mode alone has changed, and that matters while known modes are relied on. */
export const needsTouchedFiles = (state: Watching): boolean => needsModes(state) && hasRunWithCommands(state);

/** A short command, and the end of a run, are over before the reading of modes goes on. */
const QUIET_MS = { inCommand: 50, betweenCommands: 250 };

/** What becomes of the modes that no command is waiting for. */
export function turnOfModes(state: Watching, now: number): "read" | "wait" | "stop" {
	if (!hasRunWithCommands(state)) return "stop";
	const quietMs = state.commands.length > 0 ? QUIET_MS.inCommand : QUIET_MS.betweenCommands;
	return now - (state.quietSince ?? now) >= quietMs ? "read" : "wait";
}

const MOST_NAMED_FILES = 20;

/**
 * Of the files that a starting command names, those to save first. That is exact, and spares asking git for them later.
 * With another command at work, a file may no longer be as git has it.
 */
export function namedToSave(state: Watching, named: readonly { path: string; size: number }[]): string[] {
	if (state.commands.length > 1) return [];
	const passedOver = new Set(state.passedOver);
	const isOnlyInGit = (path: string): boolean =>
		isWithin(state.subject.root, path) && !state.known.has(path) && !isWithinAny(passedOver, path);
	return pathsOf(named.filter(({ path, size }) => size <= MB && isOnlyInGit(path))).slice(0, MOST_NAMED_FILES);
}

/** What a running command has done to a file so far is that command's, which only a snapshot can tell. */
export const needsSnapshotToLearn = ({ commands, known }: Attribution, paths: readonly string[]): boolean =>
	commands.some(({ run }) => run) && paths.some((path) => !known.has(path));

/** In a large repository, a snapshot that is younger than this is not taken again when a run ends. */
const FRESH_MS = 1000;

/** Whether a run that is ending may have changed more than has been seen. */
export function needsLastSnapshot(state: Watching, run: string, inCopy: boolean, now: number): boolean {
	if (isRunningCommand(state, run)) return true;
	const isFresh = state.subject.baseline?.borrows && now - state.lastSnapshotAt < FRESH_MS;
	return !inCopy && !isFresh && state.accounts.get(run)?.ranCommands === true;
}

/** All that one snapshot has read. */
export interface Snapshot {
	readonly at: number;
	readonly listing: Listing;
	readonly files: readonly Sighting[];
	/** A text says why they could not be read. */
	readonly refs: Refs | string;
	readonly withOthers: boolean;
}

export const seenIn = ({ at, listing, files, refs, withOthers }: Snapshot, { original }: Subject): WatchingEvent => ({
	type: "seen",
	at,
	files,
	passedOver: listing.failure === undefined ? [...listing.passedOver] : undefined,
	refs: typeof refs === "string" ? undefined : refs,
	// Nobody else works in a private copy.
	withOthers: withOthers && !original,
});

/** Why something may have gone unseen. */
export const caveatsOf = ({ listing, refs }: Snapshot): string[] => [
	...(listing.failure === undefined ? [] : [CAVEATS.failed(listing.failure)]),
	...listing.problems.map(CAVEATS.partly),
	...(typeof refs === "string" ? [CAVEATS.noCommits(refs)] : []),
];
