import { isLive, type Run } from "../../runs/run.ts";
import { count, listFirst, oneLine, plain } from "../../text.ts";
import { type FileStep, pathsOf, reversed } from "../file-step.ts";
import { formatChange, formatPath } from "../receipt-lines.ts";
import { isInIgnoredFolder, type LineCounts, listChanges, type NameOf, toFileChange } from "../summarize.ts";
import { isFile, isUnsaved } from "../version.ts";
import type { Obstacle, RestorePlan, Write } from "./restore-plan.ts";

const capitalized = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export const runsName = (runs: readonly Run[]): string =>
	`${runs.length === 1 ? "run" : "runs"} ${listFirst(runs, 10, ({ id }) => id)}`;

export const SUBJECTS = {
	prompt: (runs: readonly Run[]): string => `the last prompt (${runsName(runs)})`,
	leftBehind: (runs: readonly Run[]): string => `the work after this point (${runsName(runs)})`,
};

export type Command = "diff" | "undo" | "redo" | "apply" | "discard";

export const UNDO_TEXT = {
	cannotAsk: "Undo asks first, so it needs the TUI or an RPC client.",
	declined: "Nothing was changed.",
	nothingToUndo: "There are no changes to undo.",
	nothingToShow: "There are no changes to show.",
	nothingToRedo: "There is nothing to redo.",
	goesFurther: "Another /fleet undo goes back a prompt further.",
	stillAtWork: (id: string): string => `Run ${id} is still at work. Wait for it or stop it, and then undo.`,
	alreadyUndone: (subject: string): string => `${capitalized(subject)} is already undone.`,
	nothingYet: ({ id }: Run): string => `Run ${id} has changed nothing so far.`,
	damaged: (folder: string): string => `${folder} is damaged, or from a later release.`,
	failed: (command: Command, why: string): string =>
		`Could not ${command === "diff" ? "show the changes" : command}: ${why}`,
	needless: (subject: string): string => `The files are already as they were before ${subject}.`,
	redoAgain: "Those stay saved, and a later /fleet redo tries them again.",
	heldHeading: ({ id }: Run): string => `Held by run ${id}, and not in the project:`,
	keys: (top: number, shown: number, rows: number): string =>
		`Enter: Yes · Esc: No${shown < rows ? ` · ↑↓ PgUp PgDn: ${top + 1}–${top + shown} of ${rows}` : ""}`,
};

/** Why a run has nothing to undo, if it has nothing. */
export function noChangesReason(run: Run): string | undefined {
	const { id, changes } = run;
	if (isLive(run)) return UNDO_TEXT.stillAtWork(id);
	if (changes?.undo) return undefined;
	if (changes?.held) return `Run ${id}'s work is held, and not in the project. /fleet discard ${id} drops it.`;
	return `No changes are stored for run ${id}${changes?.caveat ? `: ${changes.caveat}` : ""}.`;
}

export const formatObstacle = ({ path, cause }: Obstacle, nameOf: NameOf): string =>
	`${formatPath(nameOf(path))} ${oneLine(cause)}`;

const DOUBT = "may hold someone else's change";

function modeMarks({ before, after }: Write): string[] {
	if (after.modeUnknown) return ["its mode was not seen, so it comes back private"];
	const hasNewMode = isFile(before) && isFile(after) && before.mode !== after.mode;
	return hasNewMode ? [`mode ${before.mode.toString(8)} → ${after.mode.toString(8)}`] : [];
}

function marksOf(write: Write): string[] {
	const { author, doubtful, merged } = write;
	const byCommand = author === "command" || author === "unknown";
	const origin = byCommand ? ["changed by a command"] : [];
	return [...(doubtful ? [DOUBT] : origin), ...(merged ? ["later edits stay"] : []), ...modeMarks(write)];
}

export interface UndoQuestion {
	readonly title: string;
	readonly lines: readonly string[];
}

export interface UndoFacts {
	readonly subject: string;
	readonly plan: RestorePlan;
	/** What moved in the repository. */
	readonly moved: readonly string[];
	readonly runs: readonly Run[];
	/** It finishes an undo that was cut off. */
	readonly resumes?: boolean;
}

const caveatsOf = (runs: readonly Run[]): string[] => [
	...new Set(runs.flatMap(({ changes }) => (changes?.caveat ? `Other changes may remain: ${changes.caveat}.` : []))),
];

const movedNote = (moved: readonly string[]): string[] =>
	moved.length > 0 ? [`Undo puts back files only, and leaves this as it is: ${[...new Set(moved)].join("; ")}.`] : [];

/** Names every file. What needs the most thought comes first, since a long list scrolls. */
export function undoQuestion(facts: UndoFacts, nameOf: NameOf, lineCounts: LineCounts): UndoQuestion {
	const { subject, plan, moved, runs, resumes } = facts;
	const writes = [
		...plan.writes.filter(({ doubtful }) => doubtful),
		...plan.writes.filter(({ doubtful }) => !doubtful),
	];
	const lines = [
		...movedNote(moved),
		...caveatsOf(runs),
		...writes.map((write) =>
			[formatChange(toFileChange(reversed(write), nameOf, lineCounts)), ...marksOf(write)].join(" · "),
		),
		...plan.left.map((obstacle) => `Left alone: ${formatObstacle(obstacle, nameOf)}`),
		"What this replaces is saved, and /fleet redo brings it back.",
	];
	const asked = resumes ? `Finish undoing ${subject}, which was cut off?` : `Undo ${subject}?`;
	return { title: `${asked} This reverts ${count(writes.length, "file")}:`, lines: lines.map(plain) };
}

export const listObstacles = (left: readonly Obstacle[], nameOf: NameOf, most = 20): string =>
	listFirst(left, most, (obstacle) => formatObstacle(obstacle, nameOf), "; ");

/** What the user is told of an undo or a redo. */
export function outcomeText(
	done: "undone" | "redone",
	subject: string,
	{ writes, left }: RestorePlan,
	nameOf: NameOf,
): string {
	const name = capitalized(subject);
	if (left.length === 0) return `${name} is ${done}.`;
	const causes = listObstacles(left, nameOf, 100);
	return writes.length === 0
		? `${name} was not ${done}: ${causes}.`
		: `${name} is ${done} in part. Left alone: ${causes}.`;
}

export const listPaths = (paths: readonly string[], nameOf: NameOf, most = 20): string =>
	listFirst(paths, most, (path) => formatPath(nameOf(path)));

/** What the orchestrator is told of an undo or a redo. */
export function announcement(
	did: "undid" | "redid",
	{ subject, plan, moved, runs }: UndoFacts,
	nameOf: NameOf,
): string {
	const fate = did === "undid" ? "are reverted" : "are back";
	return [
		`The user ${did} ${subject}.`,
		...(plan.writes.length > 0
			? [`The changes to these files ${fate}: ${listPaths(pathsOf(plan.writes), nameOf)}.`]
			: []),
		...(plan.left.length > 0 ? [`Left alone: ${listObstacles(plan.left, nameOf)}.`] : []),
		...movedNote(moved),
		...caveatsOf(runs),
	].join(" ");
}

export const canBeShown = ({ before, after }: FileStep): boolean => !isUnsaved(before) && !isUnsaved(after);

/** A patch with a line for each file that it cannot show or vouch for. */
export function annotatedPatch(patch: string, steps: readonly FileStep[], nameOf: NameOf): string {
	const notes = (label: string, matching: readonly FileStep[]): string[] =>
		pathsOf(matching).map((path) => `${label}: ${formatPath(nameOf(path))}`);
	return [
		...notes(
			"Not shown, because it has no saved copy",
			steps.filter((step) => !canBeShown(step) && !isInIgnoredFolder(step)),
		),
		...listChanges(steps.filter(isInIgnoredFolder), nameOf).map(
			({ path }) => `Not shown, because it is ignored: ${formatPath(path)}`,
		),
		...notes(
			capitalized(DOUBT),
			steps.filter(({ author }) => author === "unknown"),
		),
		patch.trimEnd(),
	].join("\n");
}
