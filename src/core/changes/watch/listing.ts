import { isWithinAny } from "../real-paths.ts";
import type { Baseline } from "./baseline.ts";
import { crowdedFolders, generatedFolderOf, MAX_CHECKED_FILES } from "./coverage.ts";
import type { GitStatus } from "./git-output.ts";

export interface Listed {
	readonly tracked?: boolean;
	/** git's name for a file that differs from the baseline. */
	readonly inBaseline?: string;
	readonly ignoredAs?: string;
	/** It is as the baseline has it, but git may not be able to give it back. */
	readonly isUnchanged?: boolean;
}

/** The files that a snapshot must read itself, and the places that it leaves out. */
export interface Listing {
	readonly files: ReadonlyMap<string, Listed>;
	readonly passedOver: ReadonlySet<string>;
	readonly problems: readonly string[];
	/** Why the folder could not be listed at all. */
	readonly failure?: string;
}

/** What git or a walk has found in a folder, by how each path is watched. */
export interface Found {
	readonly tracked: readonly (readonly [string, Listed])[];
	readonly loose: readonly string[];
	/** Ignored files and folders, which were not entered. */
	readonly ignored: readonly string[];
	/** Folders that git does not look into. */
	readonly nested: readonly string[];
	readonly passedOver: readonly string[];
	readonly problems: readonly string[];
}

export const allFound = (parts: readonly Partial<Found>[]): Found => ({
	tracked: parts.flatMap(({ tracked = [] }) => tracked),
	loose: parts.flatMap(({ loose = [] }) => loose),
	ignored: parts.flatMap(({ ignored = [] }) => ignored),
	nested: parts.flatMap(({ nested = [] }) => nested),
	passedOver: parts.flatMap(({ passedOver = [] }) => passedOver),
	problems: parts.flatMap(({ problems = [] }) => problems),
});

/** `place` gives the path for one of git's names. `ofPrivateMode` are unchanged files that are saved all the same. */
export function foundByGit(
	status: GitStatus,
	{ ownFiles, submodules }: Pick<Baseline, "ownFiles" | "submodules">,
	ofPrivateMode: readonly string[],
	place: (name: string) => string,
): Found {
	const tracked = new Map<string, Listed>();
	// No commit keeps staged content from being pruned.
	for (const name of [...ofPrivateMode, ...status.staged.slice(0, MAX_CHECKED_FILES)])
		tracked.set(name, { tracked: true, isUnchanged: true });
	for (const name of status.changed) tracked.set(name, { tracked: true, inBaseline: name });
	for (const name of ownFiles) tracked.set(name, { tracked: true });
	// git calls the tracked files untracked that the baseline leaves to us.
	const untracked = status.untracked.filter((name) => !tracked.has(name));
	const others = untracked.filter((name) => !generatedFolderOf(name));
	return {
		tracked: [...tracked].map(([name, listed]) => [place(name), listed]),
		loose: others.filter((name) => !name.endsWith("/")).map(place),
		ignored: [...status.ignored, ...untracked.flatMap((name) => generatedFolderOf(name) ?? [])].map(place),
		nested: [...others.filter((name) => name.endsWith("/")), ...submodules].map(place),
		passedOver: [".git", ...crowdedFolders(others)].map(place),
		// git only warns of a folder that it cannot open.
		problems: status.warning ? [status.warning] : [],
	};
}

type IsLeftOut = (path: string) => boolean;

function stillWanted(paths: readonly string[], found: Found, isLeftOut: IsLeftOut): string[] {
	const passedOver = new Set(found.passedOver);
	return [...new Set(paths)].filter((path) => !isLeftOut(path) && !isWithinAny(passedOver, path));
}

export const foldersToWalk = (found: Found, isLeftOut: IsLeftOut): string[] =>
	stillWanted(found.nested, found, isLeftOut);

/** The ignored files and folders that are watched if they are small. */
export function ignoredPlaces(found: Found, isLeftOut: IsLeftOut): string[] {
	const listed = new Set([...found.tracked.map(([path]) => path), ...found.loose]);
	return stillWanted(found.ignored, found, isLeftOut).filter((place) => !listed.has(place));
}

/** `contents` has the files at each ignored place, or nothing for one that is too large. */
export function listingOf(
	found: Found,
	contents: ReadonlyMap<string, readonly string[] | undefined>,
	isLeftOut: IsLeftOut,
): Listing {
	const large = [...contents.keys()].filter((place) => !contents.get(place));
	const passedOver = new Set([...found.passedOver, ...large]);
	const files = new Map(found.tracked);
	function add(path: string, listed: Listed): void {
		if (!files.has(path) && !isLeftOut(path) && !isWithinAny(passedOver, path)) files.set(path, listed);
	}
	for (const path of found.loose) add(path, {});
	for (const [place, paths] of contents) for (const path of paths ?? []) add(path, { ignoredAs: place });
	return { files, passedOver, problems: found.problems };
}

/** The files that are known already can still be read. */
export const failedListing = (failure: string, passedOver: readonly string[] | undefined): Listing => ({
	files: new Map(),
	passedOver: new Set(passedOver),
	problems: [],
	failure,
});
