import type { CopyOutcome } from "./copies/held-work.ts";
import { COPY_TEXT, copyFacts, mergedSteps } from "./copies/held-work.ts";
import type { FileStep } from "./file-step.ts";
import { ownSteps, pathsOf } from "./file-step.ts";
import { type Checkpoint, checkpointName } from "./store/checkpoint.ts";
import type { LineCounts, NameOf } from "./summarize.ts";
import {
	branchChange,
	CAVEATS,
	commitSample,
	joinCaveats,
	movedRefs,
	summarize,
	unwatchedNames,
	withRemoteEdits,
} from "./summarize.ts";
import type { Changes, Commit } from "./summary.ts";
import type { Account } from "./watch/attribution.ts";

/** What a run has left in its private copy. The steps have the project's paths. */
export interface CopyLeft extends Omit<CopyOutcome, "inProject"> {
	readonly work: readonly FileStep[];
}

/** All that was found out about the changes of a run that has ended. */
export interface Findings {
	/** What it did in the real project. */
	readonly account: Account;
	readonly copy?: CopyLeft;
	readonly watched: string;
	readonly passedOver: readonly string[];
	/** Files that its calls wrote on some other machine. */
	readonly elsewhere: readonly string[];
	readonly caveats: readonly string[];
	/** For the steps that `shownSteps` gives. */
	readonly lines: LineCounts;
	readonly commits: readonly Commit[];
	/** Where its copy's commits were saved, or why they were not. */
	readonly saved?: { readonly bundle?: string; readonly caveat?: string };
}

const mergedBy = ({ steps }: Account): FileStep[] => ownSteps(mergedSteps(steps));

/** The steps that a receipt tells of. For a run in a copy, those are the work that it holds, or else what it merged. */
export function shownSteps(account: Account, copy: CopyLeft | undefined): readonly FileStep[] {
	if (!copy) return account.steps;
	return copy.work.length > 0 ? copy.work : mergedBy(account);
}

/** `keyOf` gives the key under which a checkpoint of that name is stored. */
export function changesOf(findings: Findings, nameOf: NameOf, keyOf: (name: string) => string): Changes {
	const { account, copy, saved } = findings;
	const { header, steps, ranCommands, refs } = account;
	const held = copy !== undefined && copy.work.length > 0;
	const merged = pathsOf(mergedBy(account));
	const mergedEarlier = held && merged.length > 0 && COPY_TEXT.mergedEarlier(merged, nameOf);
	const summary = summarize(shownSteps(account, copy), nameOf, findings.lines);
	return {
		...withRemoteEdits(summary, findings.elsewhere.map(nameOf)),
		commits: commitSample(findings.commits),
		branch: branchChange(refs),
		held: held || undefined,
		copy: copy && {
			...copyFacts({ ...copy, inProject: steps }, nameOf),
			fate: held ? "held" : "merged",
			key: held ? keyOf(checkpointName("held", header)) : undefined,
			bundle: saved?.bundle,
		},
		watched: findings.watched,
		unwatched: ranCommands && !copy ? unwatchedNames(findings.passedOver, nameOf) : undefined,
		prompt: header.prompt,
		caveat: joinCaveats([...findings.caveats, mergedEarlier, saved?.caveat]),
		undo: ownSteps(steps).length > 0 ? keyOf(checkpointName("run", header)) : undefined,
	};
}

/** Held work that could not be stored stays in its copy, at `root`. */
export const withWorkNotStored = (changes: Changes, root: string, error: string): Changes => ({
	...changes,
	copy: { ...changes.copy, fate: "held", key: undefined },
	caveat: joinCaveats([COPY_TEXT.notStored(root, error), changes.caveat]),
});

export const withUndoNotStored = (changes: Changes, error: string): Changes => ({
	...changes,
	undo: undefined,
	caveat: joinCaveats([changes.caveat, CAVEATS.notSaved(error)]),
});

/** The checkpoints to store for a run that has ended. Its summary goes into each, for a record that is cut off. */
export function checkpointsOf(
	{ header, steps, refs }: Account,
	copy: CopyLeft | undefined,
	changes: Changes,
	project: string,
): { readonly held?: Checkpoint; readonly run?: Checkpoint } {
	const common = { project, since: header.startedAt, changes };
	return {
		held: copy && changes.held ? { ...common, steps: [...copy.work, ...copy.ignored] } : undefined,
		run: changes.undo ? { ...common, steps: ownSteps(steps), moved: movedRefs(refs) } : undefined,
	};
}

export const isOnlyInCopy = ({ held, copy }: Changes): boolean => held === true && !copy?.key;
