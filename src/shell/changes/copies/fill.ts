import { constants, mkdirSync, readFileSync, rmdirSync, rmSync } from "node:fs";
import { copyFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Filled } from "../../../core/changes/copies/copy-run.ts";
import * as Fill from "../../../core/changes/copies/filling.ts";
import { splitWork } from "../../../core/changes/copies/held-work.ts";
import type { FileStep } from "../../../core/changes/file-step.ts";
import { isWithin, moved } from "../../../core/changes/real-paths.ts";
import { isAbsent, isLink, isUnsaved, stampOf, type Version } from "../../../core/changes/version.ts";
import { attempt } from "../../attempt.ts";
import { inSlices } from "../../event-loop.ts";
import { ancestorsOf, isBehindLink } from "../../paths.ts";
import { copyFolderModes } from "../folder-modes.ts";
import { mergeFiles, planFrom, put } from "../undo/restore.ts";
import { type Blobs, inspect } from "../watch/blobs.ts";
import type { Watcher } from "../watch/watcher.ts";
import { copyLink, linkDependencies } from "./links.ts";

export interface Filling {
	readonly blobs: Blobs;
	readonly project: Watcher;
	readonly copy: Watcher;
	readonly run: string;
	/** The run's changes, which the copy gets on top of the project. They have the project's paths. */
	readonly carried: readonly FileStep[];
}

/** Resolves to false for a file that is too large to copy. */
async function place(blobs: Blobs, pair: Fill.Pair, source: string, version: Version): Promise<boolean> {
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
	else if ((inspect(source)?.size ?? 0) > Fill.MAX_COPIED_BYTES) return false;
	else await copyFile(source, path, constants.COPYFILE_FICLONE).catch(() => {});
	return inspect(path) !== undefined;
}

/** Makes a copy equal to the project's last snapshot, with the run's changes on top. Only files that differ are written. */
export async function fillCopy({ blobs, project, copy, run, carried }: Filling): Promise<Filled> {
	const pair = { root: copy.subject().root, original: project.subject().root };
	const inCopy = (path: string): string => moved(path, pair.original, pair.root);
	await project.learn(Fill.pathsToLearn(pair, project.state(), copy.state(), carried));
	const seen = project.state();
	const currentOf = (path: string): Version => Fill.versionIn(seen, path);

	const split = splitWork(carried);
	const plan = await planFrom(blobs, split.work, new Map(split.work.map(({ path }) => [path, currentOf(path)])));
	const { clean: steps, conflicting } = Fill.carriedSteps(split, plan);
	for (const step of conflicting) {
		const request = Fill.markingRequest(step, currentOf(step.path));
		steps.push(Fill.withMarkers(step, currentOf(step.path), request && (await mergeFiles(blobs, request))));
	}

	const { linked, missing } = Fill.largePlaces(seen.passedOver ?? [], (path) => inspect(path) !== undefined);
	const { known, passedOver = [] } = copy.state();
	const target = { ...pair, inProject: seen.known, inCopy: known, steps, linked };
	const placed: Fill.Placed[] = [];
	await inSlices(Fill.filesToWrite(target), async ([source, version]) => {
		if (!(await place(blobs, pair, source, version))) missing.push(source);
		const stats = inspect(inCopy(source));
		placed.push({ source, version, stamp: stats && stampOf(stats) });
	});
	const inGit = (project.subject().baseline?.borrowed ?? []).map((name) => join(pair.original, name));
	await copyFolderModes(pair, [...seen.known.keys(), ...inGit], steps);
	for (const folder of linked) if (!passedOver.includes(inCopy(folder))) await linkDependencies(pair, folder);
	copy.send(Fill.filledEvent(target, run, placed, passedOver));
	return { conflicting, linked: [...linked], missing };
}
