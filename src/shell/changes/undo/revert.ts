import { lstatSync } from "node:fs";
import { pathsOf, reversed } from "../../../core/changes/file-step.ts";
import { isWithin } from "../../../core/changes/real-paths.ts";
import type { Checkpoint } from "../../../core/changes/store/checkpoint.ts";
import type { Loaded } from "../../../core/changes/undo/combined.ts";
import { combined } from "../../../core/changes/undo/combined.ts";
import { type FileTimes, keepingMovedFiles, wasMovedHere } from "../../../core/changes/undo/moved-files.ts";
import { CAUSES, madeDuring, type RestorePlan, withinAsked } from "../../../core/changes/undo/restore-plan.ts";
import { type UndoFacts, undoQuestion } from "../../../core/changes/undo/undo-text.ts";
import { attempt } from "../../attempt.ts";
import { ancestorsOf, fileKey } from "../../paths.ts";
import { askYesOrNo } from "../../ui/yes-or-no-dialog.ts";
import type { Context } from "../context.ts";
import { restrictRemadeFolders } from "../folder-modes.ts";
import type { Working } from "../store/working-folder.ts";
import { countLines } from "./compare.ts";
import { planNow, write } from "./restore.ts";

export async function loadAll(context: Context, { blobs }: Working, keys: readonly string[]): Promise<Loaded> {
	const loaded: Checkpoint[] = [];
	for (const key of keys) loaded.push(await context.checkpoints.load(key, blobs));
	return combined(context.project(), loaded);
}

/** Moving a folder changes the time of that folder only. */
function timesOf(path: string, home: string): FileTimes {
	const places = ancestorsOf(path).filter((place) => !isWithin(place, home));
	return { born: lstatSync(path).birthtimeMs, touched: Math.max(...places.map((place) => lstatSync(place).ctimeMs)) };
}

export async function planFor(
	{ claims, home }: Context,
	{ blobs }: Working,
	{ steps, foreign, since }: Loaded,
	earlier?: RestorePlan,
): Promise<RestorePlan> {
	const { holders } = claims.state();
	const inUse = (path: string): string | undefined =>
		holders.size > 0 && holders.has(fileKey(path)) ? CAUSES.inUse : undefined;
	const isMoved = (path: string): boolean => attempt(() => wasMovedHere(timesOf(path, home()), since)) === true;
	const { writes, left } = keepingMovedFiles(await planNow(blobs, steps, inUse, undefined, earlier), steps, isMoved);
	return { writes, left: [...left, ...foreign] };
}

export async function confirm({ parent, nameOf }: Context, { blobs }: Working, facts: UndoFacts): Promise<boolean> {
	const lines = await countLines(blobs, facts.plan.writes.map(reversed), nameOf);
	return askYesOrNo(parent.ctx, undoQuestion(facts, nameOf, lines));
}

/** Writes files as the user, so that no run whose command is at work is credited with the change. */
export async function asUser<Result>(
	{ watchers }: Working,
	paths: readonly string[],
	job: () => Promise<Result>,
): Promise<Result> {
	const busy = [...watchers.values()].filter(({ state }) => state().accounts.size > 0);
	const ends = await Promise.all(busy.map(({ startEdit }) => startEdit(undefined, paths)));
	return job().finally(() => Promise.all(ends.map((end) => end())));
}

export interface Carrying {
	/** Files may change while the question is open, so the plan is made again. It keeps to the files that were named. */
	readonly asked?: RestorePlan;
	/** Called with the final plan, before any file is written. */
	readonly first?: (plan: RestorePlan) => Promise<unknown>;
}

/** Takes the steps on the project's files. Resolves to what was written and what was left. */
export function carryOut(
	context: Context,
	working: Working,
	loaded: Loaded,
	{ asked, first }: Carrying,
): Promise<RestorePlan> {
	return context.writing(async () => {
		const fresh = await planFor(context, working, loaded, asked);
		const plan = asked ? withinAsked(fresh, asked) : fresh;
		await first?.(plan);
		const scope = { since: loaded.since, cwd: context.home() };
		await restrictRemadeFolders(plan.writes, scope.cwd, madeDuring(loaded.steps, loaded.since));
		const done = await asUser(working, pathsOf(plan.writes), () => write(working.blobs, plan.writes, scope));
		return { writes: done.writes, left: [...plan.left, ...done.left] };
	});
}
