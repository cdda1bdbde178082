import {
	COPY_TEXT,
	carriedRuns,
	notHeldReason,
	revisionFor,
	splitWork,
} from "../../../core/changes/copies/held-work.ts";
import { type FileStep, pathsOf } from "../../../core/changes/file-step.ts";
import { checkpointName } from "../../../core/changes/store/checkpoint.ts";
import type { Changes, CopyFacts } from "../../../core/changes/summary.ts";
import { canBeUndone } from "../../../core/changes/undo/choice.ts";
import { UNDO_TEXT } from "../../../core/changes/undo/undo-text.ts";
import type { Run } from "../../../core/runs/run.ts";
import { findRun } from "../../../core/runs/state.ts";
import { type Context, tellOrchestrator, withWorking } from "../context.ts";
import { isHeldElsewhere } from "../store/session-files.ts";
import type { Working } from "../store/working-folder.ts";
import { asUser, loadAll } from "../undo/revert.ts";
import { mergeWork } from "./work.ts";

export interface Applied {
	readonly text: string;
	readonly isError: boolean;
}

/**
 * Work that no conversation holds may be pruned. Until then, a branch on which it is still held can apply it. Resolves
 * to whether this conversation was the last to hold it.
 */
async function release(context: Context, run: Run, fate: CopyFacts["fate"], more?: Partial<Changes>): Promise<boolean> {
	context.runs.send({ type: "revised", id: run.id, revision: revisionFor(run, fate, more) });
	if (await isHeldElsewhere(context.parent, context.folders, run)) return false;
	const key = run.changes?.copy?.key;
	if (key) context.checkpoints.unmark(key, "held");
	return true;
}

/** The held work that a run started from has reached the project with its own. */
export async function releaseCarried(context: Context, run: Run): Promise<void> {
	const carried = carriedRuns(run, (id) => findRun(context.runs.state(), id));
	await Promise.all(carried.map((earlier) => release(context, earlier, "carried")));
}

async function apply(context: Context, working: Working, run: Run, prompt: number): Promise<Applied> {
	const { checkpoints, nameOf } = context;
	const held = await loadAll(context, working, [run.changes?.copy?.key ?? ""]);
	if (held.foreign.length > 0) return { text: COPY_TEXT.conflicts(run, held.foreign, nameOf), isError: true };
	const name = checkpointName("applied", run);
	const key = checkpoints.keyOf(name);
	const since = Date.now();
	const done = await mergeWork(context, working.blobs, splitWork(held.steps).work, async ({ writes }, writeAll) => {
		// One undo covers what the run merged earlier, and what another apply of it has written.
		const mergedKey = canBeUndone(run) ? run.changes?.undo : undefined;
		const earlierKey = checkpoints.exists(key) ? key : mergedKey;
		const earlier = earlierKey ? (await loadAll(context, working, [earlierKey])).steps : [];
		const added = writes.map(
			({ path, before, after }): FileStep => ({ path, before, after, author: "edit", at: since }),
		);
		await checkpoints.save(name, { project: context.project(), since, steps: [...earlier, ...added] }, working.blobs);
		return asUser(working, pathsOf(writes), writeAll);
	});
	if (done.left.length > 0) return { text: COPY_TEXT.conflicts(run, done.left, nameOf), isError: true };
	await Promise.all([releaseCarried(context, run), release(context, run, "merged", { undo: key, prompt })]);
	return { text: COPY_TEXT.applied(run, pathsOf(done.writes), nameOf), isError: false };
}

/** `prompt` is the prompt that an undo with no id counts the change to. */
export async function applyHeld(context: Context, run: Run, prompt: number): Promise<Applied> {
	const refusal = notHeldReason(run);
	return refusal
		? { text: refusal, isError: true }
		: withWorking(context, (working) => apply(context, working, run, prompt));
}

export async function discardHeld(context: Context, run: Run): Promise<string> {
	const { ctx } = context.parent;
	const refusal = notHeldReason(run);
	if (refusal) return refusal;
	if (ctx.hasUI && !(await ctx.ui.confirm(...COPY_TEXT.discardQuestion(run)))) return UNDO_TEXT.declined;
	// The orchestrator may have applied it while the question was open.
	const current = findRun(context.runs.state(), run.id) ?? run;
	if (!current.changes?.held) return notHeldReason(current) ?? UNDO_TEXT.declined;
	const wasLastHolder = await release(context, current, "discarded");
	const key = current.changes.copy?.key;
	if (key && wasLastHolder) await context.checkpoints.remove(key);
	tellOrchestrator(context, "discard", COPY_TEXT.userDiscarded(run));
	return wasLastHolder ? COPY_TEXT.discarded(run) : COPY_TEXT.discardedHere(run);
}
