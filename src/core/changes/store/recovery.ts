import type { Run } from "../../runs/run.ts";
import type { ChangeEffect } from "../outcome.ts";
import { withOwnSubjects } from "../summarize.ts";
import type { Changes } from "../summary.ts";
import type { Attribution, RunHeader } from "../watch/attribution.ts";
import { checkpointName, keyIn } from "./checkpoint.ts";

/** A watcher's journal, replayed. */
export interface Revived<Watcher> {
	readonly watcher: Watcher;
	/** Set if it watched a private copy. */
	readonly original?: string;
	readonly accounts: Attribution["accounts"];
}

export interface CutOffRun<Watcher> {
	readonly header: RunHeader;
	/** The watchers of the project and, if the run had one, of its private copy. */
	readonly project: Watcher;
	readonly copy?: Watcher;
}

/** The runs that were at work when a process died. */
export function cutOffRuns<Watcher>(revived: readonly Revived<Watcher>[]): CutOffRun<Watcher>[] {
	const copyOf = (run: string): Watcher | undefined =>
		revived.find(({ original, accounts }) => original && accounts.has(run))?.watcher;
	return revived
		.filter(({ original }) => !original)
		.flatMap(({ watcher, accounts }) =>
			[...accounts.values()].map(({ header }) => ({ header, project: watcher, copy: copyOf(header.id) })),
		);
}

export interface Writer {
	readonly pid: number;
	/** Some process has that id now. */
	readonly isTaken: boolean;
	/** When the file that names it was written. */
	readonly wroteAt: number;
}

/** In a container, each start may get the same process id, so a file with our own id may be from an earlier one. */
export const isStillThere = (writer: Writer, self: { readonly pid: number; readonly startedAt: number }): boolean =>
	writer.pid === self.pid ? writer.wroteAt >= self.startedAt : writer.isTaken;

/** Where a cut-off run's changes may be stored, in the order to look. */
export const keysToRecover = (run: Run, conversations: readonly string[]): string[] =>
	(["held", "run"] as const).flatMap((kind) => conversations.map((name) => keyIn(name, checkpointName(kind, run))));

/** Its calls are not known any more, so no commit's subject can be vouched for. */
export const recordCompleted = ({ id }: Run, changes: Changes | undefined): ChangeEffect[] =>
	changes ? [{ type: "revise", id, revision: { changes: withOwnSubjects(changes, []) } }] : [];

/** What is left to do when the extension's session ends for this reason of pi's. */
export function closingWork(
	reason: string,
	isSaved: boolean,
): { readonly endsUnsaved: boolean; readonly keepsHouse: boolean } {
	// After these two, the same conversation's data goes on being used.
	const isOver = reason !== "reload" && reason !== "fork";
	return { endsUnsaved: isOver && !isSaved, keepsHouse: reason === "quit" };
}
