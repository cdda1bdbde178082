import { constants, mkdirSync, readFileSync, rmdirSync, rmSync } from "node:fs";
import { copyFile } from "node:fs/promises";
import { dirname } from "node:path";
import { filesToWrite, largePlaces, MAX_COPIED_BYTES } from "../../../core/changes/copies/filling.ts";
import { splitWork } from "../../../core/changes/copies/held-work.ts";
import { type FileStep, pathsOf } from "../../../core/changes/file-step.ts";
import { isWithin, moved } from "../../../core/changes/real-paths.ts";
import { movedSteps } from "../../../core/changes/store/checkpoint.ts";
import { ABSENT, isAbsent, isFile, isLink, isUnsaved, stampOf, type Version } from "../../../core/changes/version.ts";
import type { Sighting } from "../../../core/changes/watch/attribution.ts";
import { attempt } from "../../attempt.ts";
import { inSlices } from "../../event-loop.ts";
import { ancestorsOf, isBehindLink } from "../../paths.ts";
import { mergeFiles, planFrom, put } from "../undo/restore.ts";
import { type Blobs, inspect } from "../watch/blobs.ts";
import type { Watcher } from "../watch/watcher.ts";
import { copyLink, linkDependencies, type Pair } from "./links.ts";

export interface Filling {
	readonly blobs: Blobs;
	readonly project: Watcher;
	readonly copy: Watcher;
	readonly run: string;
	/** The run's changes, which the copy gets on top of the project. They have the project's paths. */
	readonly carried: readonly FileStep[];
}

export interface Filled {
	/** The carried steps whose files now show conflict markers. */
	readonly conflicting: readonly FileStep[];
	/** The project's dependency folders, and the other large places, which the copy lacks. */
	readonly linked: readonly string[];
	readonly missing: readonly string[];
}

/** A step that the project's file cannot take, as one from that file to a text with conflict markers. */
async function withMarkers(blobs: Blobs, step: FileStep, current: Version): Promise<FileStep> {
	const areTexts = [step.before, current, step.after].every((side) => isFile(side) || isAbsent(side));
	const merged = areTexts && (await mergeFiles(blobs, { base: step.before, current, wanted: step.after }));
	if (!merged || merged.isClean) return step;
	return { ...step, before: current, after: { id: merged.id, mode: step.after.mode || current.mode } };
}

/** Resolves to false for a file that is too large to copy. */
async function place(blobs: Blobs, pair: Pair, source: string, version: Version): Promise<boolean> {
	const path = moved(source, pair.original, pair.root);
	// A link that a run has left must never lead a write out of the copy.
	if (isBehindLink(path)) return true;
	if (isAbsent(version)) {
		put(blobs, path, version);
		attempt(() => {
			for (const folder of ancestorsOf(dirname(path))) if (!isWithin(folder, pair.root)) rmdirSync(folder);
		});
		return true;
	}
	rmSync(path, { recursive: true, force: true });
	mkdirSync(dirname(path), { recursive: true });
	if (isLink(version)) copyLink(pair, source, readFileSync(blobs.pathOf(version), "utf8"));
	else if (!isUnsaved(version)) put(blobs, path, version);
	else if ((inspect(source)?.size ?? 0) > MAX_COPIED_BYTES) return false;
	else await copyFile(source, path, constants.COPYFILE_FICLONE).catch(() => {});
	return inspect(path) !== undefined;
}

/** Makes a copy equal to the project's last snapshot, with the run's changes on top. Only files that differ are written. */
export async function fillCopy({ blobs, project, copy, run, carried }: Filling): Promise<Filled> {
	const pair = { root: copy.subject().root, original: project.subject().root };
	const inCopy = (path: string): string => moved(path, pair.original, pair.root);
	const had = copy.state().known;
	const compared = [...[...had.keys()].map((path) => moved(path, pair.root, pair.original)), ...pathsOf(carried)];
	await project.learn(compared.filter((path) => !project.state().known.has(path)));
	const { known, passedOver = [] } = project.state();
	const currentOf = (path: string): Version => known.get(path) ?? ABSENT;

	const { work, ignored } = splitWork(carried);
	const plan = await planFrom(blobs, work, new Map(work.map(({ path }) => [path, currentOf(path)])));
	const unmerged = new Set(pathsOf(plan.left));
	const conflicting = work.filter(({ path }) => unmerged.has(path));
	const steps: FileStep[] = [...plan.writes, ...ignored.filter(({ after }) => !isUnsaved(after))];
	for (const step of conflicting) steps.push(await withMarkers(blobs, step, currentOf(step.path)));

	const { linked, missing } = largePlaces(passedOver, (path) => inspect(path) !== undefined);
	const wanted = filesToWrite({ ...pair, inProject: known, inCopy: had, steps, linked });
	const files: Sighting[] = [];
	await inSlices(wanted, async ([source, version]) => {
		if (!(await place(blobs, pair, source, version))) missing.push(source);
		const path = inCopy(source);
		const stats = inspect(path);
		const ignoredAs = version.ignoredAs && inCopy(version.ignoredAs);
		files.push({
			path,
			now: stats ? { id: version.id, mode: version.mode, stamp: stampOf(stats), ignoredAs } : ABSENT,
		});
	});
	const passedInCopy = new Set(copy.state().passedOver);
	for (const folder of linked) if (!passedInCopy.has(inCopy(folder))) await linkDependencies(pair, folder);
	copy.send({
		type: "filled",
		run,
		files,
		passedOver: [...new Set([...passedInCopy, ...[...linked].map(inCopy)])],
		steps: movedSteps(steps, pair.original, pair.root),
	});
	return { conflicting, linked: [...linked], missing };
}
