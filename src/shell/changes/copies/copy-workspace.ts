import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { COPY_TEXT, heldBefore, mayLeaveProcess, mergedSteps } from "../../../core/changes/copies/held-work.ts";
import { type FileStep, pathsOf } from "../../../core/changes/file-step.ts";
import { isWithin, moved } from "../../../core/changes/real-paths.ts";
import { isOnlyInCopy } from "../../../core/changes/run-changes.ts";
import { movedSteps } from "../../../core/changes/store/checkpoint.ts";
import { changedNames, listingFailure, RUN_HAS_ENDED } from "../../../core/changes/summarize.ts";
import type { Changes } from "../../../core/changes/summary.ts";
import type { RunHeader } from "../../../core/changes/watch/attribution.ts";
import { isRunningCommand } from "../../../core/changes/watch/attribution.ts";
import { kindOfCall } from "../../../core/changes/watch/call-kind.ts";
import type { Run } from "../../../core/runs/run.ts";
import { findRun } from "../../../core/runs/state.ts";
import { errorText } from "../../../core/text.ts";
import { createQueue } from "../../event-loop.ts";
import type { Context } from "../context.ts";
import { storeChanges } from "../store-changes.ts";
import { loadAll } from "../undo/revert.ts";
import { type CallSite, watchCall } from "../watch/call-watch.ts";
import { accountOf, type RunWatch, watchRun } from "../watch/run-watch.ts";
import type { Watcher } from "../watch/watcher.ts";
import type { Landing, OpenWorkspace, Watch, WatchedCall } from "../workspace.ts";
import { type Filled, fillCopy } from "./fill.ts";
import { releaseCarried } from "./held.ts";
import { writtenSince } from "./links.ts";
import type { CopyPool } from "./pool.ts";
import { mergeWork, showsConflict, workIn } from "./work.ts";

export interface CopyRequest {
	readonly run: Run;
	readonly header: RunHeader;
	/** The real folders: the one to copy, and the one in it that the run works in. */
	readonly original: string;
	readonly cwd: string;
}

interface Opened {
	readonly inProject: RunWatch;
	readonly copy: Watcher;
	readonly filled: Filled;
}

/** A copy can only be as whole as the snapshot that it is made from. */
async function wholeSnapshot(watcher: Watcher): Promise<void> {
	const problem = listingFailure(await watcher.snapshot());
	if (problem) throw new Error(problem);
}

function workspaceIn(context: Context, pool: CopyPool, request: CopyRequest, opened: Opened): OpenWorkspace {
	const { run, header, original } = request;
	const { inProject, copy } = opened;
	const { watcher: project, working } = inProject;
	const { blobs } = working;
	const { root } = copy.subject();
	const cwd = moved(request.cwd, original, root);
	const inTurn = createQueue();
	let { filled } = opened;
	let conflicts: readonly string[] = [];
	let firstCommandAt: number | undefined;
	let isBehind = false;
	let isClosed = false;

	async function currentWork(): Promise<ReturnType<typeof workIn>> {
		if (firstCommandAt !== undefined) for (const caveat of await copy.snapshot()) inProject.note(caveat);
		const { work, ignored } = workIn(blobs, copy, header);
		// Where a conflict is still open, the work is what the run had before the markers were written.
		const unmarked = (step: FileStep): FileStep => {
			const earlier = filled.conflicting.find(({ path }) => path === step.path);
			return earlier && showsConflict(blobs, step) ? earlier : step;
		};
		return { work: work.map(unmarked), ignored };
	}

	async function catchUp(): Promise<void> {
		if (!isBehind) return;
		const { work, ignored } = await currentWork();
		await wholeSnapshot(project);
		filled = await fillCopy({ blobs, project, copy, run: run.id, carried: [...work, ...ignored] });
		await mkdir(cwd, { recursive: true });
		isBehind = false;
	}

	const site: CallSite = {
		...inProject,
		run: run.id,
		cwd,
		claims: context.claims,
		watcherFor: async (path) => (isWithin(root, path) ? copy : project),
		startCommand(text) {
			// All that happens in the copy is the run's own, so one command covers the rest of the run.
			if (firstCommandAt === undefined) copy.startCommand({ run: run.id, text: "" });
			firstCommandAt ??= Date.now();
			if (mayLeaveProcess(text)) pool.reserve(copy);
			return inProject.startCommand(text);
		},
	};

	const hasHooksAfterCalls = (): boolean =>
		["tool_result", "tool_execution_end"].some((event) => context.parent.session.extensionRunner.hasHandlers(event));

	async function watch(call: WatchedCall): Promise<Watch> {
		if (isClosed) return { refusal: RUN_HAS_ENDED };
		const failure = await inTurn(catchUp).catch(errorText);
		if (failure) return { refusal: COPY_TEXT.cannotRefresh(failure) };
		const watched = await watchCall(site, call);
		const { edits, command } = kindOfCall(call.tool, call.args);
		if (watched.refusal !== undefined || !edits || command !== undefined || !hasHooksAfterCalls()) return watched;
		// Hooks know the file by its path in the project, so a formatter among them writes there.
		const endHooks = await inProject.startCommand(edits);
		return { end: (succeeded) => watched.end(succeeded).then(endHooks) };
	}

	async function merge(): Promise<void> {
		const { work, ignored } = await currentWork();
		conflicts = pathsOf(work);
		const { left } = await mergeWork(context, blobs, work, async ({ writes }, writeAll) => {
			const end = await project.startEdit(run.id, pathsOf(writes), Infinity);
			return writeAll().finally(end);
		});
		conflicts = pathsOf(left);
		isBehind = true;
		if (left.length > 0) return catchUp();
		const passedOver = copy.state().passedOver ?? [];
		copy.send({ type: "filled", run: run.id, files: [], passedOver, steps: movedSteps(ignored, original, root) });
		await releaseCarried(context, run);
	}

	const stepsSoFar = (work: readonly FileStep[]): FileStep[] => [
		...mergedSteps(accountOf(project, header).steps),
		...work,
	];

	async function land(): Promise<Landing> {
		if (run.isolate === "merge") await merge().catch((error) => inProject.note(COPY_TEXT.notMerged(errorText(error))));
		const changed = changedNames(stepsSoFar(workIn(blobs, copy, header).work), context.nameOf);
		return conflicts.length > 0 ? { changed, conflicts: conflicts.map(context.nameOf) } : { changed };
	}

	async function close(): Promise<Changes> {
		isClosed = true;
		const ranCommands = firstCommandAt !== undefined;
		const behindLinks = firstCommandAt === undefined ? [] : await writtenSince(filled.linked, firstCommandAt);
		const work = await currentWork();
		const expected = [...filled.linked, join(original, ".git")];
		const passedOver = (copy.state().passedOver ?? []).map((path) => moved(path, root, original));
		const unwatched = passedOver.filter((path) => !expected.includes(path));
		const left = { watcher: copy, ...work, conflicts, missing: filled.missing, unwatched, behindLinks };
		const changes = await storeChanges(context, blobs, await inProject.observed(), left);
		context.claims.dispatch({ type: "released", run: run.id });
		// Work that could not be stored stays in its copy, and the next start tries again.
		if (isOnlyInCopy(changes)) return changes;
		const isQuiet = !isRunningCommand(project.state(), run.id);
		copy.send({ type: "closed", run: run.id });
		if (isQuiet) pool.giveBack(working, { copy, lastRun: run.id, ranCommands });
		inProject.close();
		return changes;
	}

	return {
		cwd,
		copy: { root, original },
		watch,
		land: () => inTurn(land),
		close: () => inTurn(close),
		stepsSoFar: () => inTurn(async () => (isClosed ? [] : stepsSoFar((await currentWork()).work))),
	};
}

/** A run that works in a private copy of the project as it is now. Rejects with the cause if there can be none. */
export async function copyWorkspace(context: Context, pool: CopyPool, request: CopyRequest): Promise<OpenWorkspace> {
	const { run, header, original } = request;
	const inProject = watchRun(context, header, original, true);
	const { watcher: project, working } = inProject;
	try {
		const previous = heldBefore(run, (id) => findRun(context.runs.state(), id));
		const key = previous?.changes?.copy?.key;
		const carried = key ? (await loadAll(context, working, [key])).steps : [];
		await wholeSnapshot(project);
		const copy = await pool.take(working, project, previous?.id);
		copy.send({ type: "opened", header });
		const filled = await fillCopy({ blobs: working.blobs, project, copy, run: run.id, carried });
		if (!copy.state().refs) copy.send({ type: "seen", at: Date.now(), files: [], refs: project.state().refs });
		await mkdir(moved(request.cwd, original, copy.subject().root), { recursive: true });
		return workspaceIn(context, pool, request, { inProject, copy, filled });
	} catch (error) {
		inProject.close();
		throw new Error(COPY_TEXT.cannotCopy(errorText(error)));
	}
}
