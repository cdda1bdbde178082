import type { Refs } from "./git-output.ts";
import { COMMIT_FORMAT } from "./git-output.ts";

type Environment = Readonly<Record<string, string | undefined>>;

interface GitPlace {
	readonly cwd: string;
	readonly gitDir?: string;
	readonly indexFile?: string;
	readonly asUser?: boolean;
}

/** No `GIT_*` variable may change a result. The user's settings count only where git reads their repository as them. */
export function gitEnvironment(
	outer: Environment,
	{ cwd, gitDir, indexFile, asUser }: GitPlace,
	nullDevice: string,
): Environment {
	const inherited = Object.fromEntries(Object.entries(outer).filter(([name]) => !/^GIT_/i.test(name)));
	if (asUser) return { ...inherited, GIT_OPTIONAL_LOCKS: "0" };
	const noSettings = { GIT_CONFIG_NOSYSTEM: "1", GIT_ATTR_NOSYSTEM: "1", GIT_CONFIG_GLOBAL: nullDevice };
	const repository = gitDir ? { GIT_DIR: gitDir, GIT_WORK_TREE: cwd } : { GIT_DIR: nullDevice };
	return { ...inherited, ...noSettings, ...repository, ...(indexFile && { GIT_INDEX_FILE: indexFile }) };
}

export const gitSettings = (nullDevice: string): string[] =>
	[
		"core.fsmonitor=false",
		"core.quotePath=false",
		"core.longPaths=true",
		"core.excludesFile=",
		`core.attributesFile=${nullDevice}`,
	].flatMap((setting) => ["-c", setting]);

export const gitTimedOut = ([command]: readonly string[], seconds: number): string =>
	`git ${command} took over ${seconds} s`;
export const gitFailed = ([command]: readonly string[], reason: string | undefined): string =>
	`git ${command} failed: ${reason}`;

export const STATUS_ARGUMENTS = [
	"status",
	"--porcelain",
	"-z",
	"-uall",
	"--ignored=matching",
	"--ignore-submodules=all",
	"--no-renames",
];

/** Lists the files whose times are not those in the index, whatever they hold. */
export const TOUCHED_ARGUMENTS = ["diff-files", "--name-only", "-z", "--ignore-submodules=all"];

const NO_LINE_ENDS = "!text !eol !crlf";
const NO_FILTERS = "!filter !ident !working-tree-encoding";

/** A pathspec for all files but those whose attributes are as given. */
const except = (attributes: string): string => `:(exclude,attr:${attributes})`;

export const WITH_FILTER = except(NO_FILTERS);
export const WITH_ANY_CONVERSION = except(`${NO_LINE_ENDS} ${NO_FILTERS}`);

/** `autocrlf` is what `git config` printed for that setting. */
export const convertsAllLineEnds = (autocrlf: string): boolean => !["", "false"].includes(autocrlf.trim());

/** The pathspecs for the files whose line ends git may convert. */
export const withLineEnds = (convertsAll: boolean): string[] =>
	convertsAll ? [except("-text")] : [except("-text"), except(NO_LINE_ENDS)];

/** The attributes under which git compares the bytes on disk as they are. */
export const NO_CONVERSIONS = `* -text !eol !crlf ${NO_FILTERS}\n`;

export const baselineConfig = (objectFormat: string, hasFileModes: boolean): string =>
	`[core]\nrepositoryFormatVersion = 1\nfileMode = ${hasFileModes}\n[extensions]\nobjectFormat = ${objectFormat}\n`;

/** Goes at the end of a private copy's config, since the last value of a setting counts. */
export const COPY_CONFIG = "\n[core]\nbare = false\nworktree = ..\nfsmonitor = false\n[gc]\nauto = 0\n";

/** Asks for the commits that were made since `startedAt` and that no branch had before, oldest first. */
export function newCommitsQuery(
	{ from, to }: { readonly from: Refs; readonly to: Refs },
	startedAt: number,
): { args: string[]; input: string } {
	const commitsOf = ({ head, tips }: Refs): readonly string[] => (head ? [head, ...tips] : tips);
	const range = [...commitsOf(to), ...commitsOf(from).map((commit) => `^${commit}`)];
	const since = `--max-age=${Math.floor(startedAt / 1000)}`;
	return {
		args: ["rev-list", "--reverse", "--encoding=UTF-8", since, `--format=${COMMIT_FORMAT}`, "--stdin"],
		input: `${range.join("\n")}\n`,
	};
}

/** The commits of a copy that its project lacks, as arguments for git and as its input. */
export function unsharedCommits(copy: Refs, { head, stash, tips }: Refs): { range: string[]; known: string } {
	const own = ["--branches", ...(copy.head ? ["HEAD"] : []), ...(copy.stash ? ["refs/stash"] : [])];
	const known = [head, stash, ...tips].flatMap((commit) => (commit ? `^${commit}\n` : [])).join("");
	return { range: ["--ignore-missing", "--stdin", ...own, "--not", "--remotes"], known };
}
