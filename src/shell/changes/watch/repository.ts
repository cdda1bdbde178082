import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Commit } from "../../../core/changes/summary.ts";
import type { Account } from "../../../core/changes/watch/attribution.ts";
import { newCommitsQuery } from "../../../core/changes/watch/git-input.ts";
import { parseCommits, parseRefs, REF_FORMAT, type Refs } from "../../../core/changes/watch/git-output.ts";
import { ancestorsOf } from "../../paths.ts";
import { git, isOne, runGit } from "../git.ts";

/** Every command here only reads the user's repository. */
export const askRepository = (root: string, args: readonly string[], input?: string): Promise<string> =>
	git(root, args, { asUser: true, accepts: isOne, input });

export const isRepository = (folder: string): boolean => existsSync(join(folder, ".git"));

/** The top of the repository that a folder is in, or else the folder. It starts no git. */
export const topFolderOf = (folder: string): string => ancestorsOf(folder).find(isRepository) ?? folder;

/** The folder to watch for work in `cwd`. A folder that its repository ignores is a project of its own. */
export async function rootOf(cwd: string): Promise<string> {
	const top = topFolderOf(cwd);
	if (top === cwd) return cwd;
	const answer = await runGit(cwd, ["check-ignore", "-q", "."], { asUser: true }).catch(() => undefined);
	return answer ? cwd : top;
}

export async function readRefs(root: string): Promise<Refs> {
	if (!isRepository(root)) return { tips: [] };
	const refs = parseRefs(
		await askRepository(root, ["for-each-ref", `--format=${REF_FORMAT}`, "refs/heads", "refs/stash"]),
	);
	const head = refs.head ?? ((await askRepository(root, ["rev-parse", "-q", "--verify", "HEAD"])).trim() || undefined);
	const stashEntries = refs.stash && (await askRepository(root, ["rev-list", "--walk-reflogs", "refs/stash", "--"]));
	return { ...refs, head, stashEntries };
}

/** The commits that were made since the run began and that no branch had before, oldest first. */
export async function newCommits(root: string, { refs, header }: Account): Promise<Commit[]> {
	if (!refs) return [];
	const { args, input } = newCommitsQuery(refs, header.startedAt);
	return parseCommits(await askRepository(root, args, input));
}
