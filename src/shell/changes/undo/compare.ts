import { mkdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import type { FileStep } from "../../../core/changes/file-step.ts";
import { isInIgnoredFolder, type LineCounts, type NameOf } from "../../../core/changes/summarize.ts";
import {
	type Comparison,
	comparedFiles,
	comparisonRounds,
	diffArguments,
	lineCountsOf,
	SIMPLE_CHANGES,
	simpleCounts,
} from "../../../core/changes/undo/comparison.ts";
import { isAbsent, type Version } from "../../../core/changes/version.ts";
import { attempt } from "../../attempt.ts";
import { inSlices } from "../../event-loop.ts";
import { git, isOne } from "../git.ts";
import { remove } from "../store/folders.ts";
import { type Blobs, linkOrCopy, sizeOf } from "../watch/blobs.ts";
import { put } from "./restore.ts";

/** Has git compare the sides of some steps, of which no two are of one file. */
async function compareOnce(blobs: Blobs, steps: readonly FileStep[], nameOf: NameOf, how: Comparison): Promise<string> {
	const folder = blobs.temporaryPath();
	const files = comparedFiles(steps, nameOf, how);
	try {
		const folders = new Set(["a", "b", ...files.map(([name]) => dirname(name))]);
		await inSlices(folders, (name) => mkdirSync(join(folder, name), { recursive: true }));
		await inSlices(files, ([name, version]) => {
			// Only a patch shows modes, and a link is much cheaper than a copy.
			if (how === "counts") linkOrCopy(blobs.pathOf(version), join(folder, name));
			else put(blobs, join(folder, name), version);
		});
		return await git(folder, diffArguments(how), { accepts: isOne });
	} finally {
		remove(folder);
	}
}

async function compare(blobs: Blobs, steps: readonly FileStep[], nameOf: NameOf, how: Comparison): Promise<string> {
	let output = "";
	for (const round of comparisonRounds(steps)) output += await compareOnce(blobs, round, nameOf, how);
	return output;
}

export const patchOf = (blobs: Blobs, steps: readonly FileStep[], nameOf: NameOf): Promise<string> =>
	compare(blobs, steps, nameOf, "patch");

/** Writes a patch that `git apply` takes in `root`, with binary files and links. No two steps may be of one file. */
export async function writePatch(blobs: Blobs, steps: readonly FileStep[], root: string, file: string): Promise<void> {
	await compareOnce(blobs, steps, (path) => relative(root, path), { file });
}

/** Undefined unless every change is simple. */
function countWithoutGit(blobs: Blobs, steps: readonly FileStep[]): LineCounts | undefined {
	const [round = [], ...later] = comparisonRounds(steps);
	if (later.length > 0 || round.length > SIMPLE_CHANGES.files) return undefined;
	const textOf = (version: Version): string => (isAbsent(version) ? "" : readFileSync(blobs.pathOf(version), "latin1"));
	const counts = new Map<string, [number, number]>();
	for (const { path, before, after } of round) {
		const isSmall = [before, after].every((version) => sizeOf(blobs.pathOf(version)) <= SIMPLE_CHANGES.bytes);
		const lines = isSmall && attempt(() => simpleCounts(textOf(before), textOf(after)));
		if (!lines) return undefined;
		counts.set(path, lines);
	}
	return counts;
}

/** Never rejects: without git, only simple changes are counted. */
export async function countLines(blobs: Blobs, steps: readonly FileStep[], nameOf: NameOf): Promise<LineCounts> {
	const counted = steps.filter((step) => !isInIgnoredFolder(step));
	return (
		countWithoutGit(blobs, counted) ??
		lineCountsOf(counted, nameOf, await compare(blobs, counted, nameOf, "counts").catch(() => ""))
	);
}
