import { byFile, type FileStep, netSteps } from "../file-step.ts";
import { containedName } from "../real-paths.ts";
import type { LineCounts, NameOf } from "../summarize.ts";
import { hashOf, isAbsent, type Version } from "../version.ts";
import { parseLineCounts } from "../watch/git-output.ts";
import { canBeShown } from "./undo-text.ts";

/** Line counts, a patch to read, or one that `git apply` takes. */
export type Comparison = "counts" | "patch" | { readonly file: string };

/**
 * The steps that a diff can show, in rounds that name no file twice. A file that someone else changed between two steps
 * is compared once for each.
 */
export function comparisonRounds(steps: readonly FileStep[]): FileStep[][] {
	const rounds: FileStep[][] = [];
	for (const ofFile of byFile(netSteps(steps).filter(canBeShown)).values()) {
		for (const [index, step] of ofFile.entries()) {
			rounds[index] ??= [];
			rounds[index].push(step);
		}
	}
	return rounds;
}

export function diffArguments(comparison: Comparison): string[] {
	const common = ["diff", "--no-index", "--no-renames"];
	if (comparison === "counts") return [...common, "--numstat", "-z", "a", "b"];
	const forApplying = comparison === "patch" ? [] : ["--binary", `--output=${comparison.file}`];
	return [...common, "--no-prefix", ...forApplying, "a", "b"];
}

/** The files that git compares, by their names under a/ and b/. To be read, a link is shown as a file with its target. */
export function comparedFiles(steps: readonly FileStep[], nameOf: NameOf, comparison: Comparison): [string, Version][] {
	const sides = steps.flatMap(({ path, before, after }): [string, Version][] => [
		[`a/${containedName(nameOf(path))}`, before],
		[`b/${containedName(nameOf(path))}`, after],
	]);
	const readable = (version: Version): Version => ({
		id: comparison === "patch" ? `file:${hashOf(version)}` : version.id,
		mode: version.mode | 0o600,
	});
	return sides.filter(([, version]) => !isAbsent(version)).map(([name, version]) => [name, readable(version)]);
}

/** Reads git's counts for the steps. */
export function lineCountsOf(steps: readonly FileStep[], nameOf: NameOf, output: string): LineCounts {
	const byName = parseLineCounts(output);
	return new Map(
		steps.flatMap(({ path }) => {
			const lines = byName.get(containedName(nameOf(path)));
			return lines ? [[path, lines] as const] : [];
		}),
	);
}

/** A few small files are read here, which is quicker than starting git. */
export const SIMPLE_CHANGES = { files: 20, bytes: 256 * 1024 };

const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

/** The lines added and removed, where one block was replaced by other lines. Any other change takes a real diff. */
export function simpleCounts(before: string, after: string): [number, number] | undefined {
	if (before === after || (before + after).includes("\0")) return undefined;
	const [removed, added] = [linesOf(before), linesOf(after)];
	while (removed.length > 0 && removed.at(-1) === added.at(-1)) {
		removed.pop();
		added.pop();
	}
	const firstChange = removed.findIndex((line, index) => line !== added[index]);
	const start = firstChange < 0 ? removed.length : firstChange;
	const gone = new Set(removed.slice(start));
	const keepsSome = added.slice(start).some((line) => gone.has(line));
	return keepsSome ? undefined : [added.length - start, removed.length - start];
}
