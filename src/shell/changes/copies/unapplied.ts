import { writeSync } from "node:fs";
import { copyFile, mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { COPY_TEXT, splitWork } from "../../../core/changes/copies/held-work.ts";
import { moved } from "../../../core/changes/real-paths.ts";
import { checkpointNameIn } from "../../../core/changes/store/checkpoint.ts";
import { plain } from "../../../core/text.ts";
import { attempt } from "../../attempt.ts";
import { notify } from "../../pi/parent.ts";
import { type Context, withWorking } from "../context.ts";
import { writePatch } from "../undo/compare.ts";

/** Writes one run's held work as a patch, with its bundle of commits beside it, and gives their paths. */
async function saveOne(context: Context, key: string): Promise<string[]> {
	const { checkpoints, folders } = context;
	const patch = join(folders.unapplied, `${checkpointNameIn(key)}.patch`);
	return withWorking(context, async ({ blobs }) => {
		const { steps, changes, project } = await checkpoints.load(key, blobs);
		await writePatch(blobs, splitWork(steps).work, changes?.watched ?? project, patch);
		const bundle = changes?.copy?.bundle;
		if (!bundle) return [patch];
		const kept = moved(bundle, dirname(bundle), folders.unapplied);
		await copyFile(bundle, kept);
		return [patch, kept];
	});
}

/** A conversation that is not stored cannot be resumed, so the work that it holds is left to the user as patches. */
export async function saveUnapplied(context: Context): Promise<void> {
	const { parent, checkpoints, folders } = context;
	const keys = checkpoints.keysIn(folders.name).filter((key) => checkpoints.has(key, "held"));
	if (keys.length === 0) return;
	await mkdir(folders.unapplied, { recursive: true, mode: 0o700 });
	// pi's folder may lie in a repository.
	await writeFile(join(dirname(folders.unapplied), ".gitignore"), "*\n");
	const files: string[] = [];
	for (const key of keys) files.push(...(await saveOne(context, key)));
	for (const key of keys) checkpoints.unmark(key, "held");
	const notice = COPY_TEXT.leftAsPatches(files);
	// The TUI has stopped, or is about to be cleared for another conversation.
	if (parent.ctx.mode === "tui") process.once("exit", () => attempt(() => writeSync(2, `${plain(notice)}\n`)));
	notify(parent.ctx, notice, "warning");
}
