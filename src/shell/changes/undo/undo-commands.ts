import { pathsOf } from "../../../core/changes/file-step.ts";
import { type Undid, undoName, undosLatestFirst } from "../../../core/changes/store/checkpoint.ts";
import { promptOf, runStillAtWork, undoablePrompts } from "../../../core/changes/undo/choice.ts";
import { undoing } from "../../../core/changes/undo/combined.ts";
import { isRefused, type RestorePlan, stepsBack } from "../../../core/changes/undo/restore-plan.ts";
import {
	announcement,
	noChangesReason,
	outcomeText,
	runsName,
	SUBJECTS,
	UNDO_TEXT,
} from "../../../core/changes/undo/undo-text.ts";
import type { Run } from "../../../core/runs/run.ts";
import { type Context, tellOrchestrator, withWorking } from "../context.ts";
import type { Mark } from "../store/checkpoints.ts";
import type { Working } from "../store/working-folder.ts";
import { carryOut, confirm, loadAll, planFor } from "./revert.ts";

/** Each resolves to what to tell the user, or rejects with the cause. */
export interface UndoCommands {
	readonly undoRun: (run: Run) => Promise<string>;
	readonly undoLastPrompt: () => Promise<string>;
	/** Offers to undo runs that the conversation goes back past. Resolves to nothing if it does not undo them. */
	readonly offer: (runs: readonly Run[], mark?: Mark) => Promise<string | undefined>;
	readonly redo: () => Promise<string>;
}

interface Request {
	readonly runs: readonly Run[];
	readonly subject: string;
	/** The files that an earlier undo of these runs had to leave. */
	readonly only?: ReadonlySet<string>;
	readonly mark?: Mark;
}

type Outcome = { readonly status: "undone" | "declined" | "refused" | "needless"; readonly text: string };

const keysOf = (runs: readonly Run[]): string[] => runs.flatMap(({ changes }) => changes?.undo ?? []);

export function createUndoCommands(context: Context): UndoCommands {
	const { parent, checkpoints, folders, nameOf } = context;
	/** The prompts of which nothing could be reverted. The next undo goes past them. */
	const refusedPrompts = new Set<number>();
	/** The undos that could not be wholly redone come round again after the older ones. */
	const triedUndos = new Set<string>();

	/** The undos that are in effect, the latest first. A fork has the one that was made on the way into it. */
	function undos(): string[] {
		const inherited = folders.parentName ? checkpoints.keysIn(folders.parentName) : [];
		const keys = [...checkpoints.keysIn(folders.name), ...inherited.filter((key) => checkpoints.has(key, "forked"))];
		return undosLatestFirst(keys).filter((key) => checkpoints.exists(key) && !checkpoints.has(key, "redone"));
	}

	async function undidOf(key: string): Promise<Undid> {
		return (await checkpoints.read(key)).undid ?? { subject: "", keys: [], left: [] };
	}

	const runsOf = ({ keys }: Pick<Undid, "keys">): Run[] =>
		context.runs.state().ended.filter(({ changes }) => keys.includes(changes?.undo ?? ""));

	function setUndone(runs: readonly Run[], undone: boolean): void {
		for (const { id } of runs) context.runs.send({ type: "revised", id, revision: { undone } });
	}

	function conclude(did: "undid" | "redid", undid: Undid, plan: RestorePlan, moved: readonly string[] = []): string {
		const runs = runsOf(undid);
		const { subject } = undid;
		if (!isRefused(plan)) {
			setUndone(runs, did === "undid");
			tellOrchestrator(
				context,
				did === "undid" ? "undo" : "redo",
				announcement(did, { subject, plan, moved, runs }, nameOf),
			);
		}
		return outcomeText(did === "undid" ? "undone" : "redone", subject, plan, nameOf);
	}

	async function undo(working: Working, { runs, subject, only, mark }: Request): Promise<Outcome> {
		const keys = keysOf(runs);
		const loaded = undoing(await loadAll(context, working, keys), runs, only);
		const asked = await planFor(context, working, loaded);
		if (isRefused(asked)) return { status: "refused", text: outcomeText("undone", subject, asked, nameOf) };
		if (asked.writes.length === 0) return { status: "needless", text: UNDO_TEXT.needless(subject) };
		if (!parent.ctx.hasUI) return { status: "declined", text: UNDO_TEXT.cannotAsk };
		const isConfirmed = await confirm(context, working, { subject, plan: asked, moved: loaded.moved, runs });
		if (!isConfirmed) return { status: "declined", text: UNDO_TEXT.declined };

		const since = Date.now();
		const undid = ({ left }: RestorePlan): Undid => ({ subject, keys, left: pathsOf(left) });
		const record = (plan: RestorePlan): Promise<string> =>
			checkpoints.save(
				undoName(since),
				{ project: context.project(), since, steps: plan.writes, undid: undid(plan) },
				working.blobs,
				mark,
			);
		const done = await carryOut(context, working, loaded, { asked, first: record });
		const isAsRecorded = done.left.length === 0;
		const key = isAsRecorded ? checkpoints.keyOf(undoName(since)) : await record(done);
		if (done.writes.length === 0) await checkpoints.remove(key);
		else checkpoints.mark(key, "finished");
		return { status: isRefused(done) ? "refused" : "undone", text: conclude("undid", undid(done), done, loaded.moved) };
	}

	/** Finishes the latest undo, if a crash cut it off. */
	async function finishCutOff(working: Working): Promise<string | undefined> {
		const [key] = undos();
		if (!key || checkpoints.has(key, "finished")) return undefined;
		const undid = await undidOf(key);
		const loaded = { ...(await loadAll(context, working, [key])), since: runsOf(undid)[0]?.startedAt ?? Date.now() };
		const asked = await planFor(context, working, loaded);
		if (asked.writes.length > 0) {
			if (!parent.ctx.hasUI) return UNDO_TEXT.cannotAsk;
			const facts = { subject: undid.subject, plan: asked, moved: [], runs: [], resumes: true };
			if (!(await confirm(context, working, facts))) return UNDO_TEXT.declined;
		}
		const done = await carryOut(context, working, loaded, { asked });
		checkpoints.mark(key, "finished");
		const leftPaths = new Set(pathsOf(done.left));
		return conclude("undid", undid, {
			writes: loaded.steps.filter(({ path }) => !leftPaths.has(path)),
			left: done.left,
		});
	}

	async function leftBy(run: Run): Promise<readonly string[]> {
		for (const key of undos()) {
			const undid = await undidOf(key);
			if (runsOf(undid).some(({ id }) => id === run.id)) return undid.left;
		}
		return [];
	}

	async function undoRun(working: Working, run: Run): Promise<string> {
		const subject = runsName([run]);
		const only = run.undone ? new Set(await leftBy(run)) : undefined;
		if (only?.size === 0) return UNDO_TEXT.alreadyUndone(subject);
		const { status, text } = await undo(working, { runs: [run], subject, only });
		if (status === "needless") setUndone([run], true);
		return text;
	}

	async function undoLastPrompt(working: Working): Promise<string> {
		const prompts = undoablePrompts(context.runs.state().ended);
		const accounts = [...working.watchers.values()].flatMap(({ state }) => [...state().accounts.values()]);
		const busy = runStillAtWork(prompts, accounts);
		if (busy) return UNDO_TEXT.stillAtWork(busy);
		for (const runs of prompts.filter((each) => !each.some((run) => refusedPrompts.has(promptOf(run))))) {
			const passOver = (text: string): string => {
				for (const run of runs) refusedPrompts.add(promptOf(run));
				return `${text} ${UNDO_TEXT.goesFurther}`;
			};
			const { status, text } = await undo(working, { runs, subject: SUBJECTS.prompt(runs) });
			if (status === "refused") return passOver(text);
			if (status !== "needless") return text;
		}
		refusedPrompts.clear();
		return UNDO_TEXT.nothingToUndo;
	}

	async function redo(working: Working): Promise<string> {
		if (undos().every((each) => triedUndos.has(each))) triedUndos.clear();
		const key = undos().find((each) => !triedUndos.has(each));
		if (!key) return UNDO_TEXT.nothingToRedo;
		triedUndos.add(key);
		const loaded = await loadAll(context, working, [key]);
		const done = await carryOut(context, working, { ...loaded, steps: stepsBack(loaded.steps) }, {});
		const text = conclude("redid", await undidOf(key), done);
		// What could not come back stays within reach of another redo.
		if (done.left.length === 0) checkpoints.mark(key, "redone");
		else checkpoints.mark(key, "finished");
		return done.left.length === 0 ? text : `${text} ${UNDO_TEXT.redoAgain}`;
	}

	const afterCutOff = (job: (working: Working) => Promise<string>): Promise<string> =>
		withWorking(context, async (working) => (await finishCutOff(working)) ?? job(working));

	return {
		undoRun: (run) => afterCutOff(async (working) => noChangesReason(run) ?? undoRun(working, run)),
		undoLastPrompt: () => afterCutOff(undoLastPrompt),
		async offer(runs, mark) {
			const request = { runs, subject: SUBJECTS.leftBehind(runs), mark };
			const { status, text } = await withWorking(context, (working) => undo(working, request));
			return status === "declined" || status === "needless" ? undefined : text;
		},
		redo: () => withWorking(context, redo),
	};
}
