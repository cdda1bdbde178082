import { readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import type { FileStep } from "../../../core/changes/file-step.ts";
import { type Checkpoint, withoutCopies } from "../../../core/changes/store/checkpoint.ts";
import {
	FirstFormat,
	firstFormatFolder,
	firstFormatName,
	migratedStep,
} from "../../../core/changes/store/first-format.ts";
import { manifestIn } from "../../../core/changes/store/formats.ts";
import { hashOf } from "../../../core/changes/version.ts";
import { inSlices } from "../../event-loop.ts";
import { type Blobs, inspect } from "../watch/blobs.ts";
import { topFolderOf } from "../watch/repository.ts";

/** Reads a run that the first release stored, and changes nothing in its folder. */
export async function loadFirstFormat(folder: string, blobs: Blobs): Promise<Checkpoint> {
	const text = await readFile(join(folder, "changes.json"), "utf8").catch(() => undefined);
	const manifest = manifestIn(folder, text, FirstFormat);
	const savedAt = Number.parseInt(basename(folder), 10);
	const steps: FileStep[] = [];
	const lost = new Set<string>();
	await inSlices(manifest.files, async (file) => {
		const copyIn = (side: string): string => join(folder, side, firstFormatName(file.name));
		const modeIn = (side: string): number => Number(inspect(copyIn(side))?.mode ?? 0) & 0o777;
		const step = migratedStep(file, [modeIn("a"), modeIn("b")], savedAt);
		for (const [side, hash] of Object.entries({ a: hashOf(step.before), b: hashOf(step.after) }))
			if (hash && !(await blobs.adopt(copyIn(side), hash))) lost.add(hash);
		steps.push(step);
	});
	const project = topFolderOf(firstFormatFolder(manifest.files) ?? folder);
	return { project, since: savedAt, steps: withoutCopies(steps, lost) };
}
