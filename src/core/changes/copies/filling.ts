import { type FileStep, pathsOf } from "../file-step.ts";
import { isWithin, isWithinAny, lastName, moved } from "../real-paths.ts";
import { movedSteps } from "../store/checkpoint.ts";
import type { MergeRequest, RestorePlan } from "../undo/restore-plan.ts";
import type { Version } from "../version.ts";
import { ABSENT, isAbsent, isFile, isSame, isUnsaved, stricterMode } from "../version.ts";
import type { Attribution, AttributionEvent, Sighting } from "../watch/attribution.ts";
import { MB } from "../watch/coverage.ts";

/** A copy's top folder, and the real folder that it stands for. */
export interface Pair {
	readonly root: string;
	readonly original: string;
}

const SHARED_PARTS = ["config", "refs", "packed-refs", "reftable", "shallow", "info", "logs/refs/stash"];

/** What a copy's repository takes from the project's, whose hooks have these names. */
export const repositoryParts = (hooks: readonly string[]): string[] => [
	...SHARED_PARTS,
	...hooks.filter((name) => !name.endsWith(".sample")).map((name) => `hooks/${name}`),
];

/** A file that was too large to save is still copied, up to this size. */
export const MAX_COPIED_BYTES = 256 * MB;

const DEPENDENCY_FOLDERS = new Set([
	...["node_modules", ".yarn", "bower_components", "jspm_packages"],
	...[".venv", "venv", "env", "__pypackages__", "vendor", ".bundle", "Pods", "deps"],
]);

/** Of the large ignored folders, a copy gets only these. The others hold data, or output that a build writes to. */
export const holdsDependencies = (folder: string): boolean => DEPENDENCY_FOLDERS.has(lastName(folder));

const PACKAGE_STORES = new Set([".pnpm", ".store", ".bun", ".deno"]);
const CACHES = new Set([".cache", ".vite", ".vite-temp", ".vitest", ".tmp", "__pycache__"]);

/** How an entry of a dependency folder gets into a copy. Tools write to hidden entries, so those are never shared. */
export function dependencyEntry(name: string, isFolder: boolean): "link" | "enter" | "copy" | "omit" {
	if (isCache(name)) return "omit";
	if (!isFolder) return "copy";
	if (PACKAGE_STORES.has(name)) return "link";
	// Composer's loader finds the project from its own real path.
	return name.startsWith(".") || name.startsWith("@") || name === "composer" ? "enter" : "link";
}

export const isCache = (name: string): boolean => CACHES.has(name);

/** The places that were too large to watch. A copy gets links into the folders of dependencies, and lacks the rest. */
export function largePlaces(
	passedOver: readonly string[],
	isNoFolder: (path: string) => boolean,
): { linked: Set<string>; missing: string[] } {
	const large = passedOver.filter((path) => lastName(path) !== ".git");
	const linked = new Set(large.filter((path) => holdsDependencies(path) && !isNoFolder(path)));
	return { linked, missing: large.filter((path) => !linked.has(path)) };
}

/** A copy that is to become its project with a run's steps on top. All paths but those of `inCopy` are the project's. */
export interface CopyTarget extends Pair {
	readonly inProject: ReadonlyMap<string, Version>;
	readonly inCopy: ReadonlyMap<string, Version>;
	readonly steps: readonly FileStep[];
	readonly linked: ReadonlySet<string>;
}

/** The files that differ in the copy. Deletions go first, because a new file may need the name of their folder. */
export function filesToWrite({ root, original, inProject, inCopy, steps, linked }: CopyTarget): [string, Version][] {
	const wanted = new Map(inProject);
	for (const { path, after } of steps) wanted.set(path, after);
	function isDue([path, version]: [string, Version]): boolean {
		if (!isWithin(original, path) || isWithinAny(linked, path)) return false;
		const current = inCopy.get(moved(path, original, root));
		return !current || !isSame(current, version);
	}
	return [...wanted].filter(isDue).sort(([, a], [, b]) => Number(isAbsent(b)) - Number(isAbsent(a)));
}

/** A folder's mode in a copy, from those that it has in the project and in the run's work. The copy must stay writable. */
export function modeInCopy(inProject: number | undefined, inWork: number | undefined): number | undefined {
	const mode = inProject ?? inWork;
	return mode === undefined ? undefined : stricterMode(mode, inWork ?? mode) | 0o700;
}

/** The project's files that must be read before the copy can be compared with it. */
export function pathsToLearn(
	{ root, original }: Pair,
	project: Attribution,
	copy: Attribution,
	carried: readonly FileStep[],
): string[] {
	const inCopy = [...copy.known.keys()].map((path) => moved(path, root, original));
	return [...inCopy, ...pathsOf(carried)].filter((path) => !project.known.has(path));
}

export const versionIn = ({ known }: Attribution, path: string): Version => known.get(path) ?? ABSENT;

/** Of a run's carried changes, those that the copy takes as they are, and those that conflict with the project. */
export function carriedSteps(
	{ work, ignored }: { readonly work: readonly FileStep[]; readonly ignored: readonly FileStep[] },
	plan: RestorePlan,
): { clean: FileStep[]; conflicting: FileStep[] } {
	const unmerged = new Set(pathsOf(plan.left));
	return {
		clean: [...plan.writes, ...ignored.filter(({ after }) => !isUnsaved(after))],
		conflicting: work.filter(({ path }) => unmerged.has(path)),
	};
}

/** The merge that would show a conflict with markers. Links and unsaved files can show none. */
export function markingRequest({ before, after }: FileStep, current: Version): MergeRequest | undefined {
	const areTexts = [before, current, after].every((side) => isFile(side) || isAbsent(side));
	return areTexts ? { base: before, current, wanted: after } : undefined;
}

/** A step that the project's file cannot take, as one from that file to the text with markers, if there is one. */
export function withMarkers(
	step: FileStep,
	current: Version,
	merged: { readonly id: string; readonly isClean: boolean } | undefined,
): FileStep {
	if (!merged || merged.isClean) return step;
	return { ...step, before: current, after: { id: merged.id, mode: step.after.mode || current.mode } };
}

/** A project's file that was to be written to the copy. It has no stamp if the copy has no file there now. */
export interface Placed {
	readonly source: string;
	readonly version: Version;
	readonly stamp?: string;
}

/** What the copy's watcher is told once it is filled. All that this takes has the project's paths. */
export function filledEvent(
	{ root, original, steps, linked }: CopyTarget,
	run: string,
	placed: readonly Placed[],
	passedInCopy: readonly string[],
): AttributionEvent {
	const inCopy = (path: string): string => moved(path, original, root);
	const files = placed.map(({ source, version: { id, mode, ignoredAs }, stamp }): Sighting => {
		const now = stamp ? { id, mode, stamp, ignoredAs: ignoredAs && inCopy(ignoredAs) } : ABSENT;
		return { path: inCopy(source), now };
	});
	const passedOver = [...new Set([...passedInCopy, ...[...linked].map(inCopy)])];
	return { type: "filled", run, files, passedOver, steps: movedSteps(steps, original, root) };
}
