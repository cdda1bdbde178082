import { ownSteps } from "../../core/changes/file-step.ts";
import type { CopyLeft } from "../../core/changes/run-changes.ts";
import {
	changesOf,
	checkpointsOf,
	shownSteps,
	withUndoNotStored,
	withWorkNotStored,
} from "../../core/changes/run-changes.ts";
import { checkpointName } from "../../core/changes/store/checkpoint.ts";
import type { Changes } from "../../core/changes/summary.ts";
import { errorText } from "../../core/text.ts";
import type { Context } from "./context.ts";
import { saveCommits } from "./copies/commits.ts";
import { countLines } from "./undo/compare.ts";
import type { Blobs } from "./watch/blobs.ts";
import { newCommits } from "./watch/repository.ts";
import { accountOf, type Observed } from "./watch/run-watch.ts";
import type { Watcher } from "./watch/watcher.ts";

/** What a run has left in its private copy. The steps have the project's paths. */
export interface LeftInCopy extends CopyLeft {
	readonly watcher: Watcher;
}

async function describe(context: Context, blobs: Blobs, observed: Observed, copy?: LeftInCopy): Promise<Changes> {
	const { nameOf, checkpoints } = context;
	const { header, watcher } = observed;
	const account = accountOf(watcher, header);
	const committer = copy?.watcher ?? watcher;
	const [lines, commits, saved] = await Promise.all([
		countLines(blobs, ownSteps(shownSteps(account, copy)), nameOf),
		newCommits(committer.subject().root, accountOf(committer, header)).catch(() => []),
		copy && saveCommits(context.folders, copy.watcher, header),
	]);
	const { passedOver = [] } = watcher.state();
	const watched = watcher.subject().root;
	const findings = { ...observed, account, copy, watched, passedOver, lines, commits, saved };
	return changesOf(findings, nameOf, checkpoints.keyOf);
}

/** Stores a run's changes and gives their summary. Never rejects: what could not be stored is a caveat. */
export async function storeChanges(
	context: Context,
	blobs: Blobs,
	observed: Observed,
	copy?: LeftInCopy,
): Promise<Changes> {
	const { header, watcher } = observed;
	let changes = await describe(context, blobs, observed, copy);
	const { held, run } = checkpointsOf(accountOf(watcher, header), copy, changes, context.project());
	if (copy && held)
		await context.checkpoints.save(checkpointName("held", header), held, blobs, "held").catch((error) => {
			changes = withWorkNotStored(changes, copy.watcher.subject().root, errorText(error));
		});
	if (run)
		await context.checkpoints.save(checkpointName("run", header), run, blobs).catch((error) => {
			changes = withUndoNotStored(changes, errorText(error));
		});
	return changes;
}
