import type { Run } from "../../runs/run.ts";
import type { FileStep } from "../file-step.ts";
import { pathsOf } from "../file-step.ts";
import type { ChangeEffect, Outcome } from "../outcome.ts";
import type { NameOf } from "../summarize.ts";
import { canBeUndone, undoKeys } from "../undo/choice.ts";
import type { RestorePlan } from "../undo/restore-plan.ts";
import { COPY_TEXT } from "./held-work.ts";

export interface Applied {
	readonly text: string;
	readonly isError: boolean;
}

/**
 * What becomes of held work that a conversation has let go of. `holder` is the session file of another that holds it.
 * Without one, discarded work is deleted. Applied work may be pruned, and until then another branch can apply it.
 */
export function released(key: string, isDiscarded: boolean, holder: string | undefined): ChangeEffect[] {
	if (holder === undefined) return [isDiscarded ? { type: "remove", key } : { type: "unmark", key, mark: "held" }];
	const kept: ChangeEffect = { type: "mark", key, mark: "kept-for", note: holder };
	return isDiscarded ? [{ type: "mark", key, mark: "discarded" }, kept] : [kept];
}

/** One undo covers what the run merged earlier, and what another apply of it has `stored`. */
export function keysBeforeApply(run: Run, stored: string | undefined): string[] {
	if (stored) return [stored];
	return canBeUndone(run) ? undoKeys([run]) : [];
}

export const appliedSteps = ({ writes }: RestorePlan, at: number): FileStep[] =>
	writes.map(({ path, before, after }) => ({ path, before, after, author: "edit", at }));

export const applyResult = (run: Run, { writes, left }: RestorePlan, nameOf: NameOf): Applied =>
	left.length > 0
		? { text: COPY_TEXT.conflicts(run, left, nameOf), isError: true }
		: { text: COPY_TEXT.applied(run, pathsOf(writes), nameOf), isError: false };

export const appliedByUser = ({ text, isError }: Applied): Outcome => ({
	text,
	effects: isError ? [] : [{ type: "tell", about: "apply", text: COPY_TEXT.userApplied(text) }],
});

export const discardedByUser = (run: Run, holder: string | undefined): Outcome => ({
	text: holder === undefined ? COPY_TEXT.discarded(run) : COPY_TEXT.discardedHere(run),
	effects: [{ type: "tell", about: "discard", text: COPY_TEXT.userDiscarded(run) }],
});
