import { MB, SMALL_REPOSITORY } from "./coverage.ts";
import { baselineConfig, NO_CONVERSIONS } from "./git-input.ts";

/** A git folder of our own, through which a repository's work tree is listed. Names are relative to that tree. */
export interface Baseline {
	readonly gitDir: string;
	/** It has a copy of the user's index, and reads the user's objects for the files that have not changed since. */
	readonly borrows: boolean;
	/** The tracked files that git cannot vouch for, which are saved like untracked ones. */
	readonly ownFiles: readonly string[];
	readonly submodules: readonly string[];
	/** The files that git stands in for, unless they are too many to read all their modes before a command. */
	readonly borrowed?: readonly string[];
}

/** Where the user's repository keeps its parts. A linked work tree has the first of its own, and shares the second. */
export interface Layout {
	readonly own: string;
	readonly common: string;
	readonly objectFormat: string;
	readonly head?: string;
}

/** Such an index holds too many files to save them all, which is therefore known before it is listed. */
export const isLargeIndex = (bytes: number): boolean => bytes > MB;

/** Whether there are few enough tracked files that their sizes decide whether all are saved. */
export const areFew = (names: readonly string[] | undefined): names is readonly string[] =>
	names !== undefined && names.length <= SMALL_REPOSITORY.files;

export const fitWhole = (sizes: readonly number[]): boolean =>
	sizes.reduce((sum, size) => sum + size, 0) <= SMALL_REPOSITORY.bytes;

export const isIndexFile = (name: string): boolean => name === "index" || name.startsWith("sharedindex.");

export const NO_HEAD = "ref: refs/heads/none\n";

/** The text of each file that a baseline's git folder begins with. */
export const gitFolderFiles = (layout: Layout, borrows: boolean, platform: string): Record<string, string> => ({
	HEAD: borrows && layout.head ? `${layout.head}\n` : NO_HEAD,
	config: baselineConfig(layout.objectFormat, platform !== "win32"),
	"info/attributes": NO_CONVERSIONS,
});
