import { isWithinAny } from "../real-paths.ts";
import { NAME_NOT_UTF8 } from "../summarize.ts";
import { ABSENT, isAbsent, isAsSeen, unsaved, type Version } from "../version.ts";
import { hasRunWithCommands, type Sighting } from "./attribution.ts";
import { chooseSaved, MAX_FILE_BYTES, type Room } from "./coverage.ts";
import type { Listed, Listing } from "./listing.ts";
import { type SeenModes, withRealMode } from "./modes.ts";
import type { Watching } from "./watching.ts";

/** What can be told of a file without reading it. */
export interface OnDisk {
	readonly stamp: string;
	readonly size: number;
}

/** The paths that a snapshot looks at. */
export const watchedPaths = ({ known }: Watching, { files }: Listing): Set<string> =>
	new Set([...known.keys(), ...files.keys()]);

/** Whether a file may not be as it was `last` seen. */
function isTouched(last: Version | undefined, { tracked, isUnchanged }: Listed, now: OnDisk | undefined): boolean {
	if (now) return !isAsSeen(last, now.stamp);
	return last ? !isAbsent(last) : tracked === true && !isUnchanged;
}

/** The size up to which a changed file is saved. */
export function saveLimit(file: { savesAll: boolean; ignoredAs: string | undefined; hasRoom: boolean }): number {
	if (file.savesAll && !file.ignoredAs) return Infinity;
	return file.hasRoom ? MAX_FILE_BYTES : -1;
}

/** A file that a snapshot must read. */
export interface Reading {
	readonly path: string;
	/** The size up to which it is saved. Absent for a file that is gone. */
	readonly limit?: number;
	readonly ignoredAs?: string;
	/** git's name for it, if only git knows what it held. */
	readonly fromGit?: string;
	/** It was not there before. */
	readonly isNew: boolean;
}

/** Which files a snapshot reads, and the room that is left after saving them. */
export function planReadings(
	state: Watching,
	listing: Listing,
	onDisk: ReadonlyMap<string, OnDisk | undefined>,
): { readings: Reading[]; room: Room } {
	const touched = [...onDisk].flatMap(([path, now]) => {
		const listed = listing.files.get(path) ?? {};
		if (!isTouched(state.known.get(path), listed, now)) return [];
		return { ...listed, path, isGone: !now, size: now?.size ?? 0, tracked: listed.tracked === true };
	});
	const { saved, room } = chooseSaved(touched, state.room);
	// Work in a private copy has no other home, so it is saved whatever its size.
	const savesAll = state.subject.original !== undefined;
	const mayBeCredited = hasRunWithCommands(state) && state.passedOver !== undefined;
	const passedBefore = new Set(state.passedOver);
	const readings = touched.map((file): Reading => {
		const { path, ignoredAs, inBaseline, isUnchanged } = file;
		const needsPast = mayBeCredited && !isUnchanged && !state.known.has(path);
		return {
			path,
			limit: file.isGone ? undefined : saveLimit({ savesAll, ignoredAs, hasRoom: saved.has(file) }),
			ignoredAs,
			fromGit: needsPast ? inBaseline : undefined,
			isNew: needsPast && inBaseline === undefined && !isWithinAny(passedBefore, path),
		};
	});
	return { readings, room };
}

/** What is known of a file that git stood in for. It has no `version` if git has lost the object. */
export interface Past {
	readonly version?: Version;
	readonly modes: SeenModes;
}

/** `saved` is absent for a file that is gone. */
export function sightingOf({ path, ignoredAs, isNew }: Reading, saved?: Version, past?: Past): Sighting {
	const now = saved ? { ...saved, ignoredAs } : ABSENT;
	if (!past) return { path, now, was: isNew ? ABSENT : undefined };
	return { path, now, was: past.version ? withRealMode(past.version, past.modes, now) : unsaved("lost by git") };
}

/** A known file that has changed. A `chmod` of its folders since it was saved has left its stamp as it was. */
export function withFolderModes(sighting: Sighting, last: Version, { folders }: SeenModes): Sighting {
	const folderModes = last.folderModes?.map((saved, depth) => folders[depth] ?? saved);
	return folderModes ? { ...sighting, was: { ...last, folderModes } } : sighting;
}

/** A name that is not UTF-8 comes to us with a replacement character, under which there is no file. */
export function withUnreadableNames(listing: Listing, onDisk: ReadonlyMap<string, OnDisk | undefined>): Listing {
	const hasOne = [...onDisk].some(([path, now]) => !now && path.includes("\ufffd"));
	return hasOne ? { ...listing, problems: [...listing.problems, NAME_NOT_UTF8] } : listing;
}

/** A place that was too large to watch is still seen to go. */
export const vanishedPlaces = (before: readonly string[], now: ReadonlySet<string>): Sighting[] =>
	before
		.filter((path) => !now.has(path))
		.map((path) => ({ path, now: ABSENT, was: { ...unsaved("passed over"), ignoredAs: path } }));
