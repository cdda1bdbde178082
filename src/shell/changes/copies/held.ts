import { existsSync } from "node:fs";
import {
	COPY_TEXT,
	carriedRuns,
	heldKeys,
	notHeldReason,
	revisionFor,
	splitWork,
} from "../../../core/changes/copies/held-work.ts";
import type { Applied } from "../../../core/changes/copies/release.ts";
import {
	appliedSteps,
	applyResult,
	discardedByUser,
	keysBeforeApply,
	released,
} from "../../../core/changes/copies/release.ts";
import { pathsOf } from "../../../core/changes/file-step.ts";
import { checkpointName, runOfHeldKey } from "../../../core/changes/store/checkpoint.ts";
import { keysMarked } from "../../../core/changes/store/names.ts";
import type { Changes, CopyFacts } from "../../../core/changes/summary.ts";
import { UNDO_TEXT } from "../../../core/changes/undo/undo-text.ts";
import type { Run } from "../../../core/runs/run.ts";
import { inSlices } from "../../event-loop.ts";
import { type Context, conclude, perform, withWorking } from "../context.ts";
import { namesIn } from "../store/folders.ts";
import { holderIn, sessionDirsOf } from "../store/session-files.ts";
import type { Working } from "../store/working-folder.ts";
import { asUser, loadAll } from "../undo/revert.ts";
import { mergeWork } from "./work.ts";

/** Lets go of a run's held work. Resolves to the session file of another conversation that holds it, if one does. */
async function release(
	context: Context,
	run: Run,
	fate: CopyFacts["fate"],
	more?: Partial<Changes>,
): Promise<string | undefined> {
	const { parent, folders, checkpoints } = context;
	const { sessionFile } = parent.session;
	context.runs.send({ type: "revised", id: run.id, revision: revisionFor(run, fate, more) });
	const holder = sessionFile && (await holderIn(await sessionDirsOf(parent, folders), run, sessionFile));
	for (const key of heldKeys(run).filter(checkpoints.exists))
		await perform(context, released(key, fate === "discarded", holder));
	return holder;
}

/** The held work that a run started from has reached the project with its own. */
export async function releaseCarried(context: Context, run: Run): Promise<void> {
	await Promise.all(carriedRuns(run, context.findRun).map((earlier) => release(context, earlier, "carried")));
}

/** Lets go of the work that was kept only for conversations which have since been deleted. */
export async function releaseAbandoned(context: Context, sessionDirs: ReadonlySet<string>): Promise<void> {
	const { folders, checkpoints } = context;
	await inSlices(namesIn(folders.conversations), async (conversation) => {
		for (const key of keysMarked(checkpoints.list(conversation, "held"), "held", "kept-for")) {
			if (existsSync(checkpoints.noteOn(key, "kept-for"))) continue;
			const holder = await holderIn(sessionDirs, runOfHeldKey(key));
			await perform(context, released(key, checkpoints.has(key, "discarded"), holder));
		}
	});
}

async function apply(context: Context, working: Working, run: Run, prompt: number): Promise<Applied> {
	const { checkpoints, nameOf } = context;
	const held = await loadAll(context, working, [run.changes?.copy?.key ?? ""]);
	if (held.foreign.length > 0) return applyResult(run, { writes: [], left: held.foreign }, nameOf);
	const name = checkpointName("applied", run);
	const key = checkpoints.keyOf(name);
	const since = Date.now();
	const done = await mergeWork(context, working.blobs, splitWork(held.steps).work, async (plan, writeAll) => {
		const earlier = await loadAll(context, working, keysBeforeApply(run, checkpoints.exists(key) ? key : undefined));
		const steps = [...earlier.steps, ...appliedSteps(plan, since)];
		await checkpoints.save(name, { project: context.project(), since, steps }, working.blobs);
		return asUser(working, pathsOf(plan.writes), writeAll);
	});
	const result = applyResult(run, done, nameOf);
	if (!result.isError)
		await Promise.all([releaseCarried(context, run), release(context, run, "merged", { undo: key, prompt })]);
	return result;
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
	const current = context.findRun(run.id) ?? run;
	return (
		notHeldReason(current) ?? conclude(context, discardedByUser(run, await release(context, current, "discarded")))
	);
}
