import { mkdir } from "node:fs/promises";
import { basename, join } from "node:path";
import { type Spare, spareFor } from "../../../core/changes/copies/spares.ts";
import { remove } from "../store/folders.ts";
import type { Working } from "../store/working-folder.ts";
import { createWatcher, type Watcher } from "../watch/watcher.ts";
import { checkOut, copyRepository } from "./copy-repository.ts";

async function newCopy(working: Working, project: Watcher): Promise<Watcher> {
	const needs = working.watcherNeeds();
	const { root: original, baseline } = project.subject();
	const root = join(needs.folder, "copy", basename(original) || "project");
	await mkdir(root, { recursive: true, mode: 0o700 });
	const [own] = await Promise.all([
		baseline && checkOut(baseline, root, join(needs.folder, "git")),
		copyRepository({ root, original }),
	]);
	return createWatcher(needs, { root, original, baseline: own });
}

/** Removes what the last run has left that filling does not reach. */
async function cleared({ copy, original, ranCommands }: Spare<Watcher>): Promise<Watcher> {
	for (const path of copy.state().passedOver ?? []) await remove(path);
	copy.send({ type: "seen", at: Date.now(), files: [], passedOver: [] });
	await copyRepository({ root: copy.subject().root, original });
	const [problem] = ranCommands ? await copy.snapshot() : [];
	if (problem) throw new Error(problem);
	return copy;
}

/** A copy that is yet to be filled. The one in which `previousRun` worked keeps its commits and build output. */
export async function takeCopy(working: Working, project: Watcher, previousRun: string | undefined): Promise<Watcher> {
	const spare = spareFor(working.pool.state(), project.subject().root, previousRun);
	if (!spare) return newCopy(working, project);
	working.pool.dispatch({ type: "taken", copy: spare.copy });
	// A copy that its last run has broken is not worth mending.
	return spare.lastRun === previousRun ? spare.copy : cleared(spare).catch(() => newCopy(working, project));
}
