import type { Sample } from "../sample.ts";
import { type Author, byFile, type FileStep, ignoredPlace, joined, netSteps } from "./file-step.ts";
import { lastName } from "./real-paths.ts";
import type { Changes, Commit, FileChange } from "./summary.ts";
import { isAbsent } from "./version.ts";
import type { Account } from "./watch/attribution.ts";
import { MAX_LOOSE_FILES } from "./watch/coverage.ts";
import type { Refs } from "./watch/git-output.ts";

/** A path as the user and the orchestrator know it: from the conversation's folder. */
export type NameOf = (path: string) => string;

/** Lines added and removed, by path. */
export type LineCounts = ReadonlyMap<string, readonly [number, number]>;

export const NAME_NOT_UTF8 = "a file's name is not UTF-8";

export const CAVEATS = {
	elsewhere: "its tools may act elsewhere, so only its edit and write calls and local changes were seen",
	failed: (error: string): string => `its commands may have changed more than was seen: ${error}`,
	partly: (problem: string): string => `a part was not watched: ${problem}`,
	noCommits: (error: string): string => `commits were not watched: ${error}`,
	notSaved: (error: string): string => `there is no diff or undo for it: ${error}`,
	cutOff: "it was cut off, so its last changes were read at the next start",
};

/** Why a snapshot with these caveats could not list its folder at all, if it could not. */
export const listingFailure = (caveats: readonly string[]): string | undefined =>
	caveats.find((caveat) => caveat.startsWith(CAVEATS.failed("")))?.slice(CAVEATS.failed("").length);

export const RUN_HAS_ENDED = "The run has ended.";

export const tooManyFiles = (folder: string): string =>
	`${folder} has over ${MAX_LOOSE_FILES} files that no git repository tracks`;

export const sampleOf = <Item>(items: readonly Item[]): Sample<Item> => ({
	items: items.slice(0, 8),
	total: items.length,
});

function kindOf({ before, after }: FileStep): FileChange["kind"] {
	if (isAbsent(before)) return "created";
	return isAbsent(after) ? "deleted" : "modified";
}

export const toFileChange = (step: FileStep, nameOf: NameOf, lines?: LineCounts): FileChange => ({
	path: nameOf(step.path),
	kind: kindOf(step),
	lines: lines?.get(step.path),
});

/** One step for each file. */
export const wholeSteps = (steps: readonly FileStep[]): FileStep[] =>
	[...byFile(netSteps(steps)).values()].map((ofFile) => ofFile.reduce(joined));

export const isInIgnoredFolder = (step: FileStep): boolean => (ignoredPlace(step) ?? step.path) !== step.path;

/** The files of the steps. Ignored ones come last, and an ignored folder stands for all that changed in it. */
export function listChanges(steps: readonly FileStep[], nameOf: NameOf, lines?: LineCounts): FileChange[] {
	const folders = new Set(steps.flatMap((step) => (isInIgnoredFolder(step) ? (ignoredPlace(step) ?? []) : [])));
	const files = [
		...steps.filter((step) => !ignoredPlace(step)),
		...steps.filter((step) => ignoredPlace(step) === step.path),
	];
	return [
		...files.map((step) => toFileChange(step, nameOf, lines)),
		...[...folders].map((folder): FileChange => ({ path: `${nameOf(folder)}/`, kind: "modified" })),
	];
}

export function summarize(steps: readonly FileStep[], nameOf: NameOf, lines: LineCounts): Changes {
	const own = wholeSteps(steps.filter(({ author }) => author !== "meanwhile"));
	const others = wholeSteps(steps.filter(({ author }) => author === "meanwhile"));
	const by = (...authors: Author[]): FileStep[] => own.filter(({ author }) => authors.includes(author));
	const certain = by("edit", "command").filter((step) => !ignoredPlace(step));
	const total = (side: 0 | 1): number => certain.reduce((sum, { path }) => sum + (lines.get(path)?.[side] ?? 0), 0);
	const ownPaths = new Set(by("unknown").map(({ path }) => path));
	const unattributed = [
		...listChanges(by("unknown"), nameOf, lines),
		...listChanges(
			others.filter(({ path }) => !ownPaths.has(path)),
			nameOf,
		),
	];
	return {
		edited: sampleOf(listChanges(by("edit"), nameOf, lines)),
		commanded: sampleOf(listChanges(by("command"), nameOf, lines)),
		unattributed: sampleOf(unattributed),
		lines: [total(0), total(1)],
	};
}

/** The files that a run has changed on purpose, so not the ignored output of its builds. */
export const changedNames = (steps: readonly FileStep[], nameOf: NameOf): string[] =>
	wholeSteps(steps.filter(({ author }) => author !== "meanwhile"))
		.filter((step) => !ignoredPlace(step))
		.map(({ path }) => nameOf(path));

const short = (commit: string | undefined): string => commit?.slice(0, 7) ?? "no commit";
const branchName = ({ branch, head }: Refs): string => branch ?? `detached at ${short(head)}`;

/** Making or removing a repository changes no branch. */
export const branchChange = (refs: Account["refs"]): Changes["branch"] =>
	refs?.from.head && refs.to.head && refs.from.branch !== refs.to.branch
		? { from: branchName(refs.from), to: branchName(refs.to) }
		: undefined;

export function movedRefs(refs: Account["refs"]): string[] {
	if (!refs) return [];
	const { from, to } = refs;
	const branch = branchChange(refs);
	return [
		...(branch ? [`the branch changed from ${branch.from} to ${branch.to}`] : []),
		...(from.head === to.head ? [] : [`HEAD moved from ${short(from.head)} to ${short(to.head)}`]),
		...(from.stash === to.stash && from.stashEntries === to.stashEntries ? [] : ["the stash changed"]),
	];
}

/** The latest commits are the ones that a receipt names. */
export const commitSample = (commits: readonly Commit[]): Sample<Commit> | undefined =>
	commits.length > 0 ? { items: commits.slice(-8), total: commits.length } : undefined;

/** Quotes and escapes differ between a command and the text that it gives. */
const lettersOf = (text: string): string => text.replace(/[^\p{L}\p{N}]/gu, "");

/**
 * Keeps the commit subjects that the model wrote in its calls. Any other is a command's output that no guard has seen,
 * and may quote a file that a guard hides.
 */
export function withOwnSubjects(changes: Changes, asked: readonly unknown[]): Changes {
	const { commits } = changes;
	if (!commits) return changes;
	const written = lettersOf(JSON.stringify(asked));
	const items = commits.items.map(({ hash, subject }) => ({
		hash,
		subject: written.includes(lettersOf(subject)) ? subject : "",
	}));
	return { ...changes, commits: { ...commits, items } };
}

export const joinCaveats = (caveats: readonly (string | false | undefined)[]): string | undefined =>
	[...new Set(caveats.filter(Boolean))].join("; ") || undefined;

export const unwatchedNames = (passedOver: readonly string[], nameOf: NameOf): Sample<string> =>
	sampleOf(passedOver.filter((path) => lastName(path) !== ".git").map(nameOf));

/** Adds the files that edit calls wrote on another machine, whose content was not seen. */
export function withRemoteEdits(changes: Changes, names: readonly string[]): Changes {
	const { items, total } = changes.edited;
	const remote = names.filter((name) => !items.some(({ path }) => path === name));
	const all = [...items, ...remote.map((path): FileChange => ({ path, kind: "modified" }))];
	return { ...changes, edited: { items: sampleOf(all).items, total: total + remote.length } };
}
