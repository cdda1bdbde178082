import { type Outcome, onlySaying } from "../../../core/changes/outcome.ts";
import { undoName } from "../../../core/changes/store/checkpoint.ts";
import { undoKeys } from "../../../core/changes/undo/choice.ts";
import { redoing, undoing } from "../../../core/changes/undo/combined.ts";
import type { RestorePlan } from "../../../core/changes/undo/restore-plan.ts";
import { forPrompt, NO_TRIES, promptRequests, reduceTries, undoToRedo } from "../../../core/changes/undo/tries.ts";
import type { Setting, StoredUndo, UndoOutcome, UndoRequest } from "../../../core/changes/undo/undo-outcome.ts";
import * as Undo from "../../../core/changes/undo/undo-outcome.ts";
import { UNDO_TEXT, type UndoFacts } from "../../../core/changes/undo/undo-text.ts";
import type { Run } from "../../../core/runs/run.ts";
import { createStateStore } from "../../store.ts";
import { type Context, conclude, withWorking } from "../context.ts";
import type { Working } from "../store/working-folder.ts";
import { carryOut, confirm, loadAll, planFor } from "./revert.ts";

/** Each resolves to what to tell the user, or rejects with the cause. */
export interface UndoCommands {
	/** Without a run, it undoes the last prompt. */
	readonly undo: (run?: Run) => Promise<string>;
	/** Offers to undo runs that the conversation goes back past. Resolves to no text if it does not undo them. */
	readonly offer: (request: UndoRequest) => Promise<string>;
	readonly redo: () => Promise<string>;
}

export function createUndoCommands(context: Context): UndoCommands {
	const { parent, checkpoints, folders, nameOf } = context;
	const tries = createStateStore(NO_TRIES, reduceTries);
	const setting = (): Setting => ({ ended: context.runs.state().ended, nameOf });
	const undos = (): string[] =>
		Undo.undosInEffect(checkpoints.list(folders.name, "undo"), checkpoints.list(folders.parentName, "undo"));
	const readUndo = async (key: string): Promise<StoredUndo> => Undo.storedUndo(key, await checkpoints.read(key));

	/** Resolves to nothing if the user agrees. */
	async function ask(working: Working, facts: UndoFacts): Promise<UndoOutcome | undefined> {
		if (!parent.ctx.hasUI) return Undo.CANNOT_ASK;
		return (await confirm(context, working, facts)) ? undefined : Undo.DECLINED;
	}

	async function undo(working: Working, request: UndoRequest): Promise<UndoOutcome> {
		const { runs, subject, only, mark } = request;
		const loaded = undoing(await loadAll(context, working, undoKeys(runs)), runs, only);
		const asked = await planFor(context, working, loaded);
		const facts = { subject, plan: asked, moved: loaded.moved, runs };
		const stopped = Undo.withoutWrites(subject, asked, nameOf) ?? (await ask(working, facts));
		if (stopped) return stopped;
		const since = Date.now();
		const record = (plan: RestorePlan): Promise<string> =>
			checkpoints.save(
				undoName(since),
				Undo.checkpointOf(request, plan, context.project(), since),
				working.blobs,
				mark,
			);
		const done = await carryOut(context, working, loaded, { asked, first: record });
		if (done.left.length > 0) await record(done);
		return Undo.undone(checkpoints.keyOf(undoName(since)), request, { ...facts, plan: done }, setting());
	}

	/** Finishes the latest undo, if a crash cut it off. */
	async function finishCutOff(working: Working): Promise<Outcome | undefined> {
		const [key] = undos();
		if (!key || checkpoints.has(key, "finished")) return undefined;
		const cutOff = await readUndo(key);
		const loaded = Undo.resumed(cutOff, await loadAll(context, working, [key]), setting().ended, Date.now());
		const asked = await planFor(context, working, loaded);
		const question = Undo.resumingFacts(cutOff, asked);
		const stopped = question && (await ask(working, question));
		return stopped ?? Undo.finished(cutOff, loaded, await carryOut(context, working, loaded, { asked }), setting());
	}

	async function latestUndoOf(run: Run): Promise<StoredUndo | undefined> {
		for (const key of undos()) {
			const stored = await readUndo(key);
			if (Undo.isUndoOf(stored, run)) return stored;
		}
		return undefined;
	}

	async function undoRun(working: Working, run: Run): Promise<Outcome> {
		const request = Undo.requestFor(run, run.undone ? await latestUndoOf(run) : undefined);
		return "text" in request ? request : Undo.forNamedRun(run, await undo(working, request));
	}

	async function undoLastPrompt(working: Working): Promise<Outcome> {
		const accounts = [...working.watchers.values()].flatMap(({ state }) => [...state().accounts.values()]);
		const requests = promptRequests(tries.state(), setting().ended, accounts);
		if ("text" in requests) return requests;
		for (const request of requests) {
			const tried = await undo(working, request);
			tries.dispatch({ type: "promptTried", runs: request.runs, status: tried.status });
			const outcome = forPrompt(tried);
			if (outcome) return outcome;
		}
		tries.dispatch({ type: "noPromptLeft" });
		return onlySaying(UNDO_TEXT.nothingToUndo);
	}

	async function redo(working: Working): Promise<Outcome> {
		tries.dispatch({ type: "redoAsked", undos: undos() });
		const key = undoToRedo(tries.state());
		if (!key) return onlySaying(UNDO_TEXT.nothingToRedo);
		const done = await carryOut(context, working, redoing(await loadAll(context, working, [key])), {});
		return Undo.redone(await readUndo(key), done, setting());
	}

	const command = (job: (working: Working) => Promise<Outcome>): Promise<string> =>
		withWorking(context, async (working) => conclude(context, await job(working)));

	return {
		undo: (run) =>
			command(
				async (working) => (await finishCutOff(working)) ?? (run ? undoRun(working, run) : undoLastPrompt(working)),
			),
		offer: (request) => command((working) => undo(working, request).then(Undo.forOffer)),
		redo: () => command(redo),
	};
}
