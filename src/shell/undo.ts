import { dirname } from "node:path";
import type { StoredChange } from "../core/changes.ts";
import type { Run } from "../core/run.ts";
import { claimRefusal, findRun } from "../core/runs.ts";
import { errorText, inert } from "../core/text.ts";
import {
	noChangesReason,
	UNDO_OUTCOMES,
	undoAnnouncement,
	undoObstacle,
	undoQuestion,
	withUnsavedNote,
} from "../core/undo.ts";
import type { Orchestrator } from "./orchestrator.ts";
import { inBatches } from "./pace.ts";
import { fileKey, realPath } from "./paths.ts";
import { currentVersion } from "./undo-store.ts";

const UNDO_MESSAGE = "orchestrator-undo";

/** A run's patch, or why there is none. */
export async function diffRun({ runs }: Orchestrator, run: Run): Promise<string> {
	const { undoStore } = runs.crew;
	const key = run.changes?.undo ?? "";
	return (
		noChangesReason(run) ??
		Promise.all([undoStore.patch(key), undoStore.files(key)]).then(
			([patch, files]) => withUnsavedNote(patch, files),
			errorText,
		)
	);
}

/** Asks, reverts a run's changes and tells the orchestrator. Resolves to what to tell the user. */
export async function undoRun({ parent: { pi, ctx }, runs }: Orchestrator, run: Run): Promise<string> {
	const nothing = noChangesReason(run);
	if (nothing) return nothing;
	const { undoStore } = runs.crew;
	const key = run.changes?.undo ?? "";
	async function obstacle(files: readonly StoredChange[]): Promise<string | undefined> {
		const current = new Map<string, string>();
		// Behind a folder that has become a link lies some other file.
		await inBatches(files, async ({ path }) =>
			current.set(path, isBehindLink(path) ? "" : (await currentVersion(path)).id),
		);
		const claimed = files.flatMap(({ path }) => (claimRefusal(runs.state(), undefined, fileKey(path)) ? path : []));
		return undoObstacle(findRun(runs.state(), run.id) ?? run, files, current, new Set(claimed));
	}
	try {
		const files = await undoStore.files(key);
		const before = await obstacle(files);
		if (before) return before;
		if (!ctx.hasUI) return UNDO_OUTCOMES.cannotAsk;
		if (!(await ctx.ui.confirm(...undoQuestion(run, files)))) return UNDO_OUTCOMES.declined;
		// Files may have changed while the question was open.
		const after = await obstacle(files);
		if (after) return after;
		// Else a run whose command is at work would be credited with the undo.
		const endOutsider = runs.crew.watcher.outsider();
		await undoStore.revert(key, files, { cwd: realPath(ctx.cwd), start: run.startedAt ?? 0 }).finally(endOutsider);
		runs.send({ type: "undone", id: run.id });
		pi.sendMessage(
			{ customType: UNDO_MESSAGE, content: inert(undoAnnouncement(run, files)), display: true },
			{ triggerTurn: false },
		);
		return UNDO_OUTCOMES.done(run);
	} catch (error) {
		return UNDO_OUTCOMES.failed(run, errorText(error));
	}
}

const isBehindLink = (path: string): boolean => realPath(dirname(path)) !== dirname(path);
