import type { Run } from "../../runs/run.ts";
import { pathsOf } from "../file-step.ts";
import { type ChangeEffect, type Outcome, onlySaying } from "../outcome.ts";
import { type Checkpoint, type Undid, undosLatestFirst } from "../store/checkpoint.ts";
import { keysMarked, type Listed } from "../store/names.ts";
import type { NameOf } from "../summarize.ts";
import { undoKeys } from "./choice.ts";
import type { Loaded } from "./combined.ts";
import { isRefused, type RestorePlan } from "./restore-plan.ts";
import { announcement, noChangesReason, outcomeText, runsName, UNDO_TEXT, type UndoFacts } from "./undo-text.ts";

export interface UndoRequest {
	readonly runs: readonly Run[];
	readonly subject: string;
	/** The files that an earlier undo of these runs had to leave. */
	readonly only?: ReadonlySet<string>;
	readonly mark?: "forked";
}

export interface UndoOutcome extends Outcome {
	/** `refused`: nothing could be reverted. `needless`: nothing had to be. */
	readonly status: "undone" | "declined" | "refused" | "needless";
}

/** An undo that is stored under `key`. */
export interface StoredUndo extends Undid {
	readonly key: string;
}

/** The conversation in which an undo or a redo has been carried out. */
export interface Setting {
	readonly ended: readonly Run[];
	readonly nameOf: NameOf;
}

type Done = Pick<UndoFacts, "plan" | "moved">;

export const CANNOT_ASK: UndoOutcome = { status: "declined", ...onlySaying(UNDO_TEXT.cannotAsk) };
export const DECLINED: UndoOutcome = { status: "declined", ...onlySaying(UNDO_TEXT.declined) };

/** The undos that are in effect, the latest first. A fork has the one that was made on the way into it. */
export function undosInEffect(own: readonly Listed[], ofParent: readonly Listed[]): string[] {
	const redone = keysMarked([...own, ...ofParent], "redone");
	const keys = [...own.map(({ key }) => key), ...keysMarked(ofParent, "forked")];
	return undosLatestFirst(keys).filter((key) => !redone.includes(key));
}

export const storedUndo = (key: string, { undid }: Checkpoint): StoredUndo => ({
	key,
	...(undid ?? { subject: "", keys: [], left: [] }),
});

export const isUndoOf = ({ keys }: Undid, run: Run): boolean => undoKeys([run]).some((key) => keys.includes(key));

/** A run that is undone already is tried again in the files that its undo left, and is refused if there are none. */
export function requestFor(run: Run, earlier: Undid | undefined): UndoRequest | Outcome {
	const reason = noChangesReason(run);
	if (reason) return onlySaying(reason);
	const subject = runsName([run]);
	if (!run.undone) return { runs: [run], subject };
	const only = new Set(earlier?.left);
	return only.size > 0 ? { runs: [run], subject, only } : onlySaying(UNDO_TEXT.alreadyUndone(subject));
}

/** How an undo ends that has nothing to write, and so nothing to ask. */
export function withoutWrites(subject: string, plan: RestorePlan, nameOf: NameOf): UndoOutcome | undefined {
	if (plan.writes.length > 0) return undefined;
	return isRefused(plan)
		? { status: "refused", ...onlySaying(outcomeText("undone", subject, plan, nameOf)) }
		: { status: "needless", ...onlySaying(UNDO_TEXT.needless(subject)) };
}

const undidBy = ({ subject, runs }: UndoRequest, { left }: RestorePlan): Undid => ({
	subject,
	keys: undoKeys(runs),
	left: pathsOf(left),
});

/** What is stored of an undo, so that it can be finished and redone. */
export const checkpointOf = (request: UndoRequest, plan: RestorePlan, project: string, since: number): Checkpoint => ({
	project,
	since,
	steps: plan.writes,
	undid: undidBy(request, plan),
});

const setUndone = ({ id }: Run, undone: boolean): ChangeEffect => ({ type: "revise", id, revision: { undone } });

function concluded(about: "undo" | "redo", undid: Undid, { plan, moved }: Done, { ended, nameOf }: Setting): Outcome {
	const { subject } = undid;
	const isUndo = about === "undo";
	const text = outcomeText(isUndo ? "undone" : "redone", subject, plan, nameOf);
	if (isRefused(plan)) return onlySaying(text);
	const runs = ended.filter((run) => isUndoOf(undid, run));
	const told = announcement(isUndo ? "undid" : "redid", { subject, plan, moved, runs }, nameOf);
	return { text, effects: [...runs.map((run) => setUndone(run, isUndo)), { type: "tell", about, text: told }] };
}

/** An undo that has written nothing leaves nothing to redo. */
export function undone(key: string, request: UndoRequest, done: Done, setting: Setting): UndoOutcome {
	const { plan } = done;
	const { text, effects } = concluded("undo", undidBy(request, plan), done, setting);
	const stored: ChangeEffect =
		plan.writes.length > 0 ? { type: "mark", key, mark: "finished" } : { type: "remove", key };
	return { status: isRefused(plan) ? "refused" : "undone", text, effects: [stored, ...effects] };
}

/** A run whose files are as they were before it counts as undone, if the user named it. */
export const forNamedRun = (run: Run, outcome: UndoOutcome): Outcome =>
	outcome.status === "needless" ? { text: outcome.text, effects: [setUndone(run, true)] } : outcome;

/** An undo that the user did not ask for says nothing unless it was tried. */
export const forOffer = (outcome: UndoOutcome): Outcome =>
	outcome.status === "declined" || outcome.status === "needless" ? onlySaying("") : outcome;

/** The steps of an undo that a crash cut off. Folders that are older than its first run stay. */
export function resumed(undo: StoredUndo, loaded: Loaded, ended: readonly Run[], now: number): Loaded {
	return { ...loaded, since: ended.find((run) => isUndoOf(undo, run))?.startedAt ?? now };
}

/** What to ask before such an undo is finished. Nothing, if all was written before the crash. */
export const resumingFacts = ({ subject }: StoredUndo, plan: RestorePlan): UndoFacts | undefined =>
	plan.writes.length > 0 ? { subject, plan, moved: [], runs: [], resumes: true } : undefined;

/** What was written before the crash is told of too. */
export function finished(undo: StoredUndo, { steps }: Loaded, { left }: RestorePlan, setting: Setting): Outcome {
	const leftPaths = new Set(pathsOf(left));
	const plan = { writes: steps.filter(({ path }) => !leftPaths.has(path)), left };
	const { text, effects } = concluded("undo", undo, { plan, moved: [] }, setting);
	return { text, effects: [{ type: "mark", key: undo.key, mark: "finished" }, ...effects] };
}

/** What could not come back stays within reach of another redo. */
export function redone(undo: StoredUndo, plan: RestorePlan, setting: Setting): Outcome {
	const { text, effects } = concluded("redo", undo, { plan, moved: [] }, setting);
	const isWhole = plan.left.length === 0;
	return {
		text: isWhole ? text : `${text} ${UNDO_TEXT.redoAgain}`,
		effects: [...effects, { type: "mark", key: undo.key, mark: isWhole ? "redone" : "finished" }],
	};
}
