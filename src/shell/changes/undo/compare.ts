import { mkdirSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import type { FileStep } from "../../../core/changes/file-step.ts";
import { containedName } from "../../../core/changes/real-paths.ts";
import { isInIgnoredFolder, type LineCounts, type NameOf } from "../../../core/changes/summarize.ts";
import { comparisonRounds } from "../../../core/changes/undo/rounds.ts";
import { hashOf, isAbsent } from "../../../core/changes/version.ts";
import { parseLineCounts } from "../../../core/changes/watch/git-output.ts";
import { inSlices } from "../../event-loop.ts";
import { git, isOne } from "../git.ts";
import { remove } from "../store/folders.ts";
import { type Blobs, linkOrCopy } from "../watch/blobs.ts";
import { put } from "./restore.ts";

const PATCH = ["--no-prefix"];
const COUNTS = ["--numstat", "-z"];

/** Has git compare the sides of some steps, of which no two are of one file. */
async function compareOnce(blobs: Blobs, steps: readonly FileStep[], nameOf: NameOf, flags: string[]): Promise<string> {
	const folder = blobs.temporaryPath();
	try {
		for (const side of ["a", "b"]) mkdirSync(join(folder, side), { recursive: true });
		await inSlices(steps, ({ path, before, after }) => {
			for (const [side, version] of Object.entries({ a: before, b: after })) {
				if (isAbsent(version)) continue;
				const copy = join(folder, side, containedName(nameOf(path)));
				mkdirSync(dirname(copy), { recursive: true });
				// Only a patch shows modes, and a link is much cheaper than a copy.
				if (flags === COUNTS) linkOrCopy(blobs.pathOf(version), copy);
				else if (flags !== PATCH) put(blobs, copy, { ...version, mode: version.mode | 0o600 });
				else put(blobs, copy, { id: `file:${hashOf(version)}`, mode: version.mode | 0o600 });
			}
		});
		return await git(folder, ["diff", "--no-index", "--no-renames", ...flags, "a", "b"], { accepts: isOne });
	} finally {
		remove(folder);
	}
}

async function compare(blobs: Blobs, steps: readonly FileStep[], nameOf: NameOf, flags: string[]): Promise<string[]> {
	const outputs: string[] = [];
	for (const round of comparisonRounds(steps)) outputs.push(await compareOnce(blobs, round, nameOf, flags));
	return outputs;
}

export const patchOf = async (blobs: Blobs, steps: readonly FileStep[], nameOf: NameOf): Promise<string> =>
	(await compare(blobs, steps, nameOf, PATCH)).join("");

/** Writes a patch that `git apply` takes in `root`, with binary files and links. No two steps may be of one file. */
export async function writePatch(blobs: Blobs, steps: readonly FileStep[], root: string, file: string): Promise<void> {
	await compareOnce(blobs, steps, (path) => relative(root, path), [...PATCH, "--binary", `--output=${file}`]);
}

/** Never rejects: without git there are no counts. */
export async function countLines(blobs: Blobs, steps: readonly FileStep[], nameOf: NameOf): Promise<LineCounts> {
	const counted = steps.filter((step) => !isInIgnoredFolder(step));
	const outputs = await compare(blobs, counted, nameOf, COUNTS).catch(() => []);
	const byName = parseLineCounts(outputs.join(""));
	return new Map(
		counted.flatMap(({ path }) => {
			const lines = byName.get(containedName(nameOf(path)));
			return lines ? [[path, lines] as const] : [];
		}),
	);
}
