import type { Commit } from "../summary.ts";

/** Where a repository's names point. */
export interface Refs {
	readonly branch?: string;
	readonly head?: string;
	readonly stash?: string;
	/** Lists every entry of the stash. An older one can go while the latest stays. */
	readonly stashEntries?: string;
	/** The commit of each local branch. */
	readonly tips: readonly string[];
}

const records = (output: string): string[] => output.split("\0").filter(Boolean);

export const REF_FORMAT = "%(HEAD)%(objectname) %(refname)";

/** Reads `git for-each-ref` in `REF_FORMAT`. It gives no head where HEAD is detached. */
export function parseRefs(output: string): Refs {
	const refs = [...output.matchAll(/^([* ])(\w+) (.*)$/gm)].map(([, mark, commit = "", name = ""]) => ({
		isCurrent: mark === "*",
		commit,
		name,
	}));
	const current = refs.find(({ isCurrent }) => isCurrent);
	return {
		branch: current?.name.slice("refs/heads/".length),
		head: current?.commit,
		stash: refs.find(({ name }) => name === "refs/stash")?.commit,
		tips: refs.filter(({ name }) => name !== "refs/stash").map(({ commit }) => commit),
	};
}

export const COMMIT_FORMAT = "%x00%H %s";

/** Reads `git rev-list` in `COMMIT_FORMAT`. */
export const parseCommits = (output: string): Commit[] =>
	[...output.matchAll(/\0(\w+) ([^\n]*)/g)].map(([, hash = "", subject = ""]) => ({ hash: hash.slice(0, 7), subject }));

/** The names in `git status --porcelain -z --no-renames`. A folder's name ends with a slash. */
export interface GitStatus {
	/** Tracked files that differ from the index. */
	readonly changed: readonly string[];
	/** Files that are as in the index, which differs from HEAD. */
	readonly staged: readonly string[];
	readonly untracked: readonly string[];
	readonly ignored: readonly string[];
	/** The first line that git wrote to standard error. */
	readonly warning?: string;
}

export function parseStatus(output: string): GitStatus {
	const entries = records(output);
	const having = (matches: (worktreeMark: string) => boolean): string[] =>
		entries.filter((entry) => matches(entry.charAt(1))).map((entry) => entry.slice(3));
	return {
		changed: having((mark) => !" ?!".includes(mark)),
		staged: having((mark) => mark === " "),
		untracked: having((mark) => mark === "?"),
		ignored: having((mark) => mark === "!"),
	};
}

export interface IndexEntries {
	/** Absent where there are more than were asked for. */
	readonly all?: readonly string[];
	readonly submodules: readonly string[];
	/** Entries that git does not compare with the disk: skip-worktree, assume-unchanged and unmerged ones. */
	readonly unchecked: readonly string[];
}

/** Reads `git ls-files -z --stage -v`. A large index is searched, and not split into entries. */
export function parseIndex(output: string, most: number): IndexEntries {
	const entries = `\0${output}`;
	const names = (pattern: RegExp): string[] => [...entries.matchAll(pattern)].map(([, name = ""]) => name);
	const isSmall = output.split("\0", most + 2).length <= most + 1;
	return {
		all: isSmall ? names(/\0. \d+ \w+ \d\t([^\0]*)/g) : undefined,
		submodules: names(/\0. 160000 \w+ \d\t([^\0]*)/g),
		unchecked: names(/\0[^H] \d+ \w+ \d\t([^\0]*)/g),
	};
}

/** The files in `git ls-files -z --eol` whose line ends on disk are not those that git has stored. */
export const parseConverted = (output: string): string[] =>
	[...output.matchAll(/i\/(\S*) +w\/(\S*) +attr\/[^\t]*\t([^\0]*)\0/g)].flatMap(([, stored, onDisk, name = ""]) =>
		stored === onDisk ? [] : name,
	);

export const parseNames = records;

/** Lines added and removed for each text file in `git diff --no-index --numstat -z a b`, summed over several outputs. */
export function parseLineCounts(output: string): Map<string, [number, number]> {
	const rows = [...output.matchAll(/(\d+|-)\t(\d+|-)\t\0([^\0]*)\0([^\0]*)\0/g)].filter(([, added]) => added !== "-");
	const counts = new Map<string, [number, number]>();
	for (const [, added, removed, from = "", to = ""] of rows) {
		const name = (to === "/dev/null" ? from : to).slice("a/".length);
		const [addedBefore, removedBefore] = counts.get(name) ?? [0, 0];
		counts.set(name, [addedBefore + Number(added), removedBefore + Number(removed)]);
	}
	return counts;
}
