import type { FileStep } from "../file-step.ts";
import { containedName } from "../real-paths.ts";
import type { LineCounts, NameOf } from "../summarize.ts";
import { hashOf, isAbsent, type Version } from "../version.ts";
import { parseLineCounts } from "../watch/git-output.ts";

/** Line counts, a patch to read, or one that `git apply` takes. */
export type Comparison = "counts" | "patch" | { readonly file: string };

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
