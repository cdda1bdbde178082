import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { formatSize } from "@earendil-works/pi-coding-agent";
import { cached, once } from "../../core/caches.ts";
import { heldReport } from "../../core/changes/copies/held-work.ts";
import { type Applied, appliedByUser } from "../../core/changes/copies/release.ts";
import { folderToWatch, NO_CALLS, placeOf, reduceCalls } from "../../core/changes/run-place.ts";
import { closingWork } from "../../core/changes/store/recovery.ts";
import { RUN_HAS_ENDED, withOwnSubjects } from "../../core/changes/summarize.ts";
import { type Command, UNDO_TEXT } from "../../core/changes/undo/undo-text.ts";
import { isPiFile } from "../../core/changes/watch/coverage.ts";
import type { Run } from "../../core/runs/run.ts";
import { findRun } from "../../core/runs/state.ts";
import { errorText } from "../../core/text.ts";
import { attempt } from "../attempt.ts";
import { createQueue } from "../event-loop.ts";
import type { GateService } from "../gate/gate-service.ts";
import { realPath } from "../paths.ts";
import { agentDirOf } from "../pi/internals.ts";
import type { Parent } from "../pi/parent.ts";
import type { RunsStore } from "../runs/runs-store.ts";
import { createStateStore } from "../store.ts";
import { type Context, conclude, conversationIn } from "./context.ts";
import { copyWorkspace } from "./copies/copy-workspace.ts";
import { applyHeld, discardHeld, releaseAbandoned } from "./copies/held.ts";
import { saveCutOff, saveUnapplied } from "./copies/unapplied.ts";
import { projectWorkspace } from "./project-workspace.ts";
import { followClosingHooks, followPrompts } from "./prompts.ts";
import { recoverCrashes } from "./recover-crashes.ts";
import { cleanUp } from "./store/clean-up.ts";
import { dropUnsaved, foldersOf } from "./store/folders.ts";
import { sessionDirsOf } from "./store/session-files.ts";
import { createWorkingFolder, type Surroundings } from "./store/working-folder.ts";
import { offerUndoOnGoingBack } from "./undo/offer-undo.ts";
import { showDiff } from "./undo/show-diff.ts";
import { createUndoCommands } from "./undo/undo-commands.ts";
import { createClaims } from "./watch/call-watch.ts";
import { followMainAgent, userRanSince } from "./watch/outsiders.ts";
import { isRepository, rootOf, topFolderOf } from "./watch/repository.ts";
import type { OpenWorkspace, Workspace } from "./workspace.ts";

/** The changes that runs make. Each command resolves to what to tell the user, and none rejects. */
export interface ChangesService {
	/** Rejects, with the cause, if the run cannot have the workspace that it asks for. */
	readonly open: (run: Run) => Promise<Workspace>;
	/** Without a run, these two cover all that the last prompt's workers changed. */
	readonly diff: (run?: Run) => Promise<string>;
	readonly undo: (run?: Run) => Promise<string>;
	/** Brings back what the latest undo replaced. */
	readonly redo: () => Promise<string>;
	/** Merges a run's held work into the project. */
	readonly apply: (run: Run) => Promise<string>;
	readonly discard: (run: Run) => Promise<string>;
	/** `apply` for the orchestrator's own call. It asks no question and sends no message. */
	readonly applyForModel: (run: Run) => Promise<Applied>;
	/** Lines for the doctor. */
	readonly report: () => Promise<string[]>;
	/** A private folder that is deleted with the conversation. It need not exist yet. */
	readonly conversationFolder: string;
	/** Throws if it cannot be made. */
	readonly makeConversationFolder: () => void;
}

/** Housekeeping waits this long, so that it takes nothing from pi's start. */
const HOUSEKEEPING_DELAY_MS = 300;
/** What takes longer to remove at the end is left to the next start. */
const SHUTDOWN_MS = 1500;

function createContext(parent: Parent, runs: RunsStore, undoDir: string | undefined): Context {
	const { cwd } = parent.ctx;
	const { sessionManager, sessionFile } = parent.session;
	const folders = foldersOf(parent, undoDir);
	const home = once(() => realPath(cwd));
	const piPlaces = once(() => ({
		agentDir: realPath(agentDirOf(parent)),
		sessionDir: sessionFile && realPath(resolve(sessionManager.getSessionDir())),
		storage: folders.conversations,
	}));
	const surroundings: Surroundings = {
		isPiFile: (root, path) => isPiFile(piPlaces(), root, path),
		userRanSince: (time) => userRanSince(parent, time),
	};
	return {
		...conversationIn(folders, home),
		parent,
		runs,
		findRun: (id) => findRun(runs.state(), id),
		surroundings,
		workingFolder: createWorkingFolder(folders, surroundings, home),
		claims: createClaims(),
		writing: createQueue(),
	};
}

async function keepHouse(context: Context): Promise<void> {
	const { parent, folders, checkpoints } = context;
	const { sessionFile, sessionId } = parent.session;
	// A fork in a folder that no other conversation is in could not be found otherwise.
	if (sessionFile && folders.parentName) attempt(folders.own);
	await saveCutOff(context);
	if (!sessionFile) return;
	const sessionDirs = await sessionDirsOf(parent, folders);
	await cleanUp(folders, sessionDirs, { sessionId, sessionFile });
	await releaseAbandoned(context, sessionDirs);
	await checkpoints.prune();
}

export function createChanges(parent: Parent, runs: RunsStore, gate: GateService, undoDir?: string): ChangesService {
	const context = createContext(parent, runs, undoDir);
	const { folders, workingFolder, checkpoints, claims, home } = context;
	const prompts = followPrompts(context);
	const undoCommands = createUndoCommands(context);
	const roots = new Map<string, Promise<string>>();
	const workspaces = new Set<OpenWorkspace>();
	const stopFollowing = followMainAgent(parent, gate, workingFolder);
	followClosingHooks(context, prompts, workspaces);
	offerUndoOnGoingBack(context, undoCommands);

	// What cannot be recovered now stays on disk for the next start.
	const recovered = once(() => recoverCrashes(context).catch(() => {}));
	const tidied = once(() => recovered().then(() => keepHouse(context).catch(() => {})));
	const housekeeping = setTimeout(tidied, HOUSEKEEPING_DELAY_MS).unref();
	parent.pi.on("session_shutdown", async ({ reason }) => {
		clearTimeout(housekeeping);
		prompts.stop();
		stopFollowing();
		const { endsUnsaved, keepsHouse } = closingWork(reason, Boolean(parent.session.sessionFile));
		// If this fails, the temporary folder stays and is named when pi ends.
		if (endsUnsaved) await saveUnapplied(context).catch(() => {});
		const removals = Promise.all([workingFolder.drop(), keepsHouse && tidied()]);
		await Promise.race([removals, sleep(SHUTDOWN_MS, undefined, { ref: false })]);
		if (endsUnsaved) await dropUnsaved(folders);
	});

	function rootFor(cwd: string): Promise<string> {
		const folder = folderToWatch(cwd, home(), isRepository(topFolderOf(cwd)));
		return cached(roots, folder, () => rootOf(folder));
	}

	async function workspaceOf(run: Run): Promise<OpenWorkspace> {
		const header = { id: run.id, startedAt: run.startedAt ?? 0, prompt: prompts.of(run.id) };
		await recovered();
		const cwd = run.cwd ? resolve(parent.ctx.cwd, run.cwd) : parent.ctx.cwd;
		const { isIsolated, continues, since } = placeOf(run, context.findRun);
		claims.dispatch({ type: "opened", run: run.id, continues, since });
		if (!isIsolated) return projectWorkspace(context, header, cwd, () => rootFor(realPath(cwd)));
		return copyWorkspace(context, { run, header, cwd: realPath(cwd), original: await rootFor(realPath(cwd)) });
	}

	async function open(run: Run): Promise<Workspace> {
		// By this folder a later start finds the run's transcript, once the conversation has been deleted.
		attempt(folders.own);
		const workspace = await workspaceOf(run);
		const calls = createStateStore(NO_CALLS, reduceCalls);
		workspaces.add(workspace);
		return {
			...workspace,
			async watch(call) {
				calls.dispatch({ type: "called", asked: call.asked });
				return calls.state().isClosed ? { refusal: RUN_HAS_ENDED } : workspace.watch(call);
			},
			async close() {
				calls.dispatch({ type: "closed" });
				const changes = await workspace.close().finally(() => workspaces.delete(workspace));
				return withOwnSubjects(changes, calls.state().asked);
			},
		};
	}

	/** Recovery may have revised the run since the command was typed. */
	const latest = (run: Run): Run => context.findRun(run.id) ?? run;
	const command = (name: Command, job: () => Promise<string>): Promise<string> =>
		recovered()
			.then(job)
			.catch((error) => UNDO_TEXT.failed(name, errorText(error)));

	return {
		open,
		diff: (run) => command("diff", () => showDiff(context, workspaces, run && latest(run))),
		undo: (run) => command("undo", () => undoCommands.undo(run && latest(run))),
		redo: () => command("redo", undoCommands.redo),
		apply: (run) =>
			command("apply", async () => conclude(context, appliedByUser(await applyHeld(context, latest(run), Date.now())))),
		discard: (run) => command("discard", () => discardHeld(context, latest(run))),
		applyForModel: (run) =>
			recovered()
				.then(() => applyHeld(context, latest(run), prompts.current()))
				.catch((error) => ({ text: UNDO_TEXT.failed("apply", errorText(error)), isError: true })),
		async report() {
			await recovered();
			const held = (await checkpoints.sizes()).filter((stored) => stored.held);
			return heldReport(runs.state().ended, held, formatSize);
		},
		conversationFolder: join(folders.conversations, folders.name),
		makeConversationFolder: folders.own,
	};
}
