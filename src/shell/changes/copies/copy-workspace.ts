import { mkdir } from "node:fs/promises";
import * as CopyRun from "../../../core/changes/copies/copy-run.ts";
import { COPY_TEXT, heldBefore, heldKeys, mergedSteps } from "../../../core/changes/copies/held-work.ts";
import { type FileStep, pathsOf } from "../../../core/changes/file-step.ts";
import { isWithin, moved } from "../../../core/changes/real-paths.ts";
import { isOnlyInCopy } from "../../../core/changes/run-changes.ts";
import { type Landing, landingOf } from "../../../core/changes/run-place.ts";
import { movedSteps } from "../../../core/changes/store/checkpoint.ts";
import { listingFailure } from "../../../core/changes/summarize.ts";
import type { Changes } from "../../../core/changes/summary.ts";
import { isRunningCommand, type RunHeader } from "../../../core/changes/watch/attribution.ts";
import { kindOfCall } from "../../../core/changes/watch/call-kind.ts";
import type { Run } from "../../../core/runs/run.ts";
import { errorText } from "../../../core/text.ts";
import { createQueue } from "../../event-loop.ts";
import { createStateStore } from "../../store.ts";
import type { Context } from "../context.ts";
import { storeChanges } from "../store-changes.ts";
import { loadAll } from "../undo/revert.ts";
import { type CallSite, watchCall } from "../watch/call-watch.ts";
import { accountOf, type RunWatch, watchRun } from "../watch/run-watch.ts";
import type { Watcher } from "../watch/watcher.ts";
import type { OpenWorkspace, Watch, WatchedCall } from "../workspace.ts";
import { fillCopy } from "./fill.ts";
import { releaseCarried } from "./held.ts";
import { writtenSince } from "./links.ts";
import { takeCopy } from "./pool.ts";
import { noteUnsaved } from "./unapplied.ts";
import { mergeWork, pathsWithMarkers, workIn } from "./work.ts";

export interface CopyRequest {
	readonly run: Run;
	readonly header: RunHeader;
	/** The real folders: the one to copy, and the one in it that the run works in. */
	readonly original: string;
	readonly cwd: string;
}

/** A copy can only be as whole as the snapshot that it is made from. */
async function wholeSnapshot(watcher: Watcher): Promise<void> {
	const problem = listingFailure(await watcher.snapshot());
	if (problem) throw new Error(problem);
}

function workspaceIn(
	context: Context,
	request: CopyRequest,
	inProject: RunWatch,
	copy: Watcher,
	filled: CopyRun.Filled,
): OpenWorkspace {
	const { run, header, original } = request;
	const { watcher: project, working } = inProject;
	const { blobs } = working;
	const { root } = copy.subject();
	const cwd = moved(request.cwd, original, root);
	const inTurn = createQueue();
	const { state, dispatch } = createStateStore(CopyRun.startedIn(filled), CopyRun.reduceCopyRun);

	async function currentWork(): Promise<ReturnType<typeof workIn>> {
		if (CopyRun.ranCommands(state())) for (const caveat of await copy.snapshot()) inProject.note(caveat);
		const { work, ignored } = workIn(blobs, copy, header);
		const open = pathsWithMarkers(blobs, CopyRun.inMarkedFiles(state(), work));
		return { work: CopyRun.withoutMarkers(state(), work, open), ignored };
	}

	async function catchUp(): Promise<void> {
		if (!state().isBehind) return;
		const { work, ignored } = await currentWork();
		await wholeSnapshot(project);
		const again = await fillCopy({ blobs, project, copy, run: run.id, carried: [...work, ...ignored] });
		await mkdir(cwd, { recursive: true });
		dispatch({ type: "filled", filled: again });
	}

	const site: CallSite = {
		...inProject,
		run: run.id,
		cwd,
		claims: context.claims,
		watcherFor: async (path) => (isWithin(root, path) ? copy : project),
		startCommand(text) {
			// All that happens in the copy is the run's own, so one command covers the rest of the run.
			if (!CopyRun.ranCommands(state())) copy.startCommand({ run: run.id, text: "" });
			dispatch({ type: "commandStarted", text, at: Date.now() });
			return inProject.startCommand(text);
		},
	};

	async function watch(call: WatchedCall): Promise<Watch> {
		const failure = await inTurn(catchUp).catch(errorText);
		if (failure) return { refusal: COPY_TEXT.cannotRefresh(failure) };
		const watched = await watchCall(site, call);
		const file = CopyRun.fileForHooks(kindOfCall(call.tool, call.args));
		const hasHooks = CopyRun.AFTER_CALL_EVENTS.some((name) => context.parent.session.extensionRunner.hasHandlers(name));
		if (watched.refusal !== undefined || !file || !hasHooks) return watched;
		const endHooks = await inProject.startCommand(file);
		return { end: (succeeded) => watched.end(succeeded).then(endHooks) };
	}

	async function merge(): Promise<void> {
		const { work, ignored } = await currentWork();
		dispatch({ type: "mergeStarted", work });
		const { left } = await mergeWork(context, blobs, work, async ({ writes }, writeAll) => {
			const end = await project.startEdit(run.id, pathsOf(writes), Infinity);
			return writeAll().finally(end);
		});
		dispatch({ type: "mergeEnded", left });
		if (left.length > 0) return catchUp();
		const passedOver = copy.state().passedOver ?? [];
		copy.send({ type: "filled", run: run.id, files: [], passedOver, steps: movedSteps(ignored, original, root) });
		await releaseCarried(context, run);
	}

	const withMerged = (work: readonly FileStep[]): FileStep[] => [
		...mergedSteps(accountOf(project, header).steps),
		...work,
	];

	async function land(): Promise<Landing> {
		if (run.isolate === "merge") await merge().catch((error) => inProject.note(COPY_TEXT.notMerged(errorText(error))));
		return landingOf(withMerged(workIn(blobs, copy, header).work), state().conflicts, context.nameOf);
	}

	async function close(): Promise<Changes> {
		dispatch({ type: "closed" });
		const { linked, firstCommandAt } = state();
		const behindLinks = firstCommandAt === undefined ? [] : await writtenSince(linked, firstCommandAt);
		const work = await currentWork();
		const facts = CopyRun.factsOfCopy(state(), { root, original }, copy.state().passedOver);
		const left = { watcher: copy, ...work, ...facts, behindLinks };
		const changes = await storeChanges(context, blobs, await inProject.observed(), left);
		context.claims.dispatch({ type: "released", run: run.id });
		// Work that could not be stored stays in its copy, and the next start tries again.
		if (isOnlyInCopy(changes)) return changes;
		const isBusy = isRunningCommand(project.state(), run.id);
		copy.send({ type: "closed", run: run.id });
		working.pool.dispatch({ type: "left", copy, original, run: run.id, inCopy: state(), isBusy });
		inProject.close();
		return changes;
	}

	return {
		header,
		cwd,
		copy: { root, original },
		watch,
		// Hooks know no path in the copy.
		watchHooks: async () => async () => {},
		land: () => inTurn(land),
		close: () => inTurn(close),
		stepsSoFar: () => inTurn(async () => (state().isClosed ? [] : withMerged((await currentWork()).work))),
	};
}

/** A run that works in a private copy of the project as it is now. Rejects with the cause if there can be none. */
export async function copyWorkspace(context: Context, request: CopyRequest): Promise<OpenWorkspace> {
	const { run, header, original } = request;
	const inProject = watchRun(context, header, original, true);
	const { watcher: project, working } = inProject;
	noteUnsaved(context);
	try {
		const previous = heldBefore(run, context.findRun);
		const { steps: carried } = await loadAll(context, working, heldKeys(previous));
		await wholeSnapshot(project);
		const copy = await takeCopy(working, project, previous?.id);
		copy.send({ type: "opened", header });
		const filled = await fillCopy({ blobs: working.blobs, project, copy, run: run.id, carried });
		if (!copy.state().refs) copy.send({ type: "seen", at: Date.now(), files: [], refs: project.state().refs });
		await mkdir(moved(request.cwd, original, copy.subject().root), { recursive: true });
		return workspaceIn(context, request, inProject, copy, filled);
	} catch (error) {
		inProject.close();
		throw new Error(COPY_TEXT.cannotCopy(errorText(error)));
	}
}
