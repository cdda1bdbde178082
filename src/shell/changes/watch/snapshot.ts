import { dirname } from "node:path";
import { cached } from "../../../core/caches.ts";
import { stampOf } from "../../../core/changes/version.ts";
import { hasRunWithCommands, type Sighting } from "../../../core/changes/watch/attribution.ts";
import type { Room } from "../../../core/changes/watch/coverage.ts";
import type { Listing } from "../../../core/changes/watch/listing.ts";
import {
	type OnDisk,
	planReadings,
	sightingOf,
	vanishedPlaces,
	watchedPaths,
	withFolderModes,
	withUnreadableNames,
} from "../../../core/changes/watch/sightings.ts";
import type { Watching } from "../../../core/changes/watch/watching.ts";
import { inSlices } from "../../event-loop.ts";
import { ignoresCase, realPath } from "../../paths.ts";
import { type Blobs, inspect } from "./blobs.ts";
import { baselineVersions } from "./own-git-folder.ts";
import type { Modes } from "./read-modes.ts";

async function readStamps(root: string, paths: Iterable<string>): Promise<Map<string, OnDisk | undefined>> {
	const onDisk = new Map<string, OnDisk | undefined>();
	const realFolders = new Map<string, string>();
	const hasOtherCases = ignoresCase(root);
	// Behind a link, or under another case of its name, lies a file that is watched under its real name.
	function isReallyAt(path: string, isLink: boolean): boolean {
		const folder = dirname(path);
		return (
			cached(realFolders, folder, () => realPath(folder)) === folder &&
			(isLink || !hasOtherCases || realPath(path).normalize() === path.normalize())
		);
	}
	await inSlices(paths, (path) => {
		const stats = inspect(path);
		const isThere = stats && isReallyAt(path, stats.isSymbolicLink());
		onDisk.set(path, isThere ? { stamp: stampOf(stats), size: Number(stats.size) } : undefined);
	});
	return onDisk;
}

/** Saves the files that have changed since the last snapshot. */
export async function readChanges(
	state: Watching,
	listing: Listing,
	blobs: Blobs,
	modes: Modes,
): Promise<{ listing: Listing; files: Sighting[]; room: Room }> {
	const { root, baseline } = state.subject;
	const onDisk = await readStamps(root, watchedPaths(state, listing));
	const { readings, room } = planReadings(state, listing, onDisk);
	const names = readings.flatMap(({ fromGit }) => fromGit ?? []);
	const committed = baseline && (await baselineVersions(root, baseline, names, blobs));
	const files = vanishedPlaces(state.passedOver ?? [], listing.passedOver);
	await inSlices(readings, async (reading) => {
		const { path, limit, fromGit } = reading;
		const past = fromGit ? { version: committed?.get(fromGit), modes: modes.seenAt(path) } : undefined;
		const sighting = sightingOf(reading, limit === undefined ? undefined : await blobs.save(path, limit), past);
		const last = state.known.get(path);
		files.push(last && hasRunWithCommands(state) ? withFolderModes(sighting, last, modes.seenAt(path)) : sighting);
	});
	return { listing: withUnreadableNames(listing, onDisk), files, room };
}
