import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { cp } from "node:fs/promises";
import { join, resolve } from "node:path";
import { once } from "../../../core/caches.ts";
import type { Version } from "../../../core/changes/version.ts";
import {
	areFew,
	type Baseline,
	fitWhole,
	gitFolderFiles,
	isIndexFile,
	isLargeIndex,
	type Layout,
	NO_HEAD,
} from "../../../core/changes/watch/baseline.ts";
import { MAX_CHECKED_FILES } from "../../../core/changes/watch/coverage.ts";
import {
	convertsAllLineEnds,
	STATUS_ARGUMENTS,
	TOUCHED_ARGUMENTS,
	WITH_ANY_CONVERSION,
	WITH_FILTER,
	withLineEnds,
} from "../../../core/changes/watch/git-input.ts";
import {
	type GitStatus,
	parseConverted,
	parseIndex,
	parseNames,
	parseStatus,
} from "../../../core/changes/watch/git-output.ts";
import { attempt } from "../../attempt.ts";
import { inSlices } from "../../event-loop.ts";
import { git, runGit } from "../git.ts";
import { remove } from "../store/folders.ts";
import { type Blobs, inspect, linkOrCopy, sizeOf } from "./blobs.ts";
import { askRepository } from "./repository.ts";

export async function layoutOf(root: string): Promise<Layout> {
	const args = ["rev-parse", "--git-dir", "--git-common-dir", "--show-object-format", "-q", "--verify", "HEAD"];
	const [own = "", common = "", objectFormat = "", head] = (await askRepository(root, args)).trim().split("\n");
	return { own: resolve(root, own), common: resolve(root, common), objectFormat, head };
}

export async function copyIfThere(from: string, to: string): Promise<void> {
	if (existsSync(from)) await cp(from, to, { recursive: true, dereference: true, preserveTimestamps: true });
}

/** git reads objects from the user's store, and writes none there. The index keeps its time, which git relies on. */
export async function borrow({ own, common }: Layout, gitDir: string): Promise<void> {
	mkdirSync(join(gitDir, "objects", "info"), { recursive: true });
	writeFileSync(join(gitDir, "objects", "info", "alternates"), `${join(common, "objects")}\n`);
	const parts = readdirSync(own).filter(isIndexFile);
	await Promise.all(parts.map((name) => copyIfThere(join(own, name), join(gitDir, name))));
}

/** The files whose bytes on disk may not be those that git has stored. */
async function convertedFiles(root: string): Promise<string[]> {
	const list = (...args: string[]): Promise<string> => askRepository(root, ["ls-files", "-z", ...args]);
	const [withAttributes, autocrlf] = await Promise.all([
		list(WITH_ANY_CONVERSION),
		askRepository(root, ["config", "--get", "core.autocrlf"]),
	]);
	const convertsAll = convertsAllLineEnds(autocrlf);
	if (!convertsAll && withAttributes === "") return [];
	const [filtered, lineEnds] = await Promise.all([list(WITH_FILTER), list("--eol", ...withLineEnds(convertsAll))]);
	return [...parseNames(filtered), ...parseConverted(lineEnds)];
}

export async function readStatus(root: string, gitDir: string): Promise<GitStatus> {
	const { output, warning } = await runGit(root, STATUS_ARGUMENTS, { gitDir });
	return { ...parseStatus(output.toString()), warning };
}

/**
 * Call this before a status, and what it returns after, to learn which files have new times, as after a `chmod`. A status
 * does not list them, but replaces the index if there are any.
 */
export function watchForTouches(root: string, gitDir: string): () => Promise<string[]> {
	const index = join(gitDir, "index");
	// The git folder itself may be being copied.
	const indexFile = `${gitDir}-earlier-index`;
	attempt(() => {
		rmSync(indexFile, { force: true });
		linkOrCopy(index, indexFile);
	});
	return async () => {
		const earlier = inspect(indexFile);
		if (!earlier || earlier.ino === inspect(index)?.ino) return [];
		return parseNames(await git(root, TOUCHED_ARGUMENTS, { gitDir, indexFile }));
	};
}

async function makeGitFolder(layout: Layout, gitDir: string, borrows: boolean): Promise<void> {
	for (const part of ["objects", "refs", "info"]) mkdirSync(join(gitDir, part), { recursive: true, mode: 0o700 });
	for (const [name, text] of Object.entries(gitFolderFiles(layout, borrows, process.platform)))
		writeFileSync(join(gitDir, name), text);
	const exclude = join("info", "exclude");
	await Promise.all([
		copyIfThere(join(layout.common, exclude), join(gitDir, exclude)),
		borrows && borrow(layout, gitDir),
	]);
}

/** A baseline, and the first status in it. That takes the longest, so the index is listed while it runs. */
export async function createBaseline(
	root: string,
	gitDir: string,
): Promise<{ baseline: Baseline; status: Promise<GitStatus> }> {
	const layout = await layoutOf(root);
	const listIndex = once(async () =>
		parseIndex(await askRepository(root, ["ls-files", "-z", "--stage", "-v"]), MAX_CHECKED_FILES),
	);
	const names = isLargeIndex(sizeOf(join(layout.own, "index"))) ? undefined : (await listIndex()).all;
	const borrows = !areFew(names) || !fitWhole(names.map((name) => sizeOf(join(root, name))));
	await makeGitFolder(layout, gitDir, borrows);
	const status = readStatus(root, gitDir);
	// The caller hears of a failure when it awaits the status.
	status.catch(() => {});
	const [{ all, submodules, unchecked }, converted] = await Promise.all([
		listIndex(),
		borrows ? convertedFiles(root) : [],
	]);
	if (!borrows) return { baseline: { gitDir, borrows, ownFiles: names, submodules }, status };
	const ownFiles = [...unchecked, ...converted].filter((name) => inspect(join(root, name)));
	return { baseline: { gitDir, borrows, ownFiles, submodules, borrowed: all }, status };
}

/** What tracked files held when the baseline was made. One whose object git has lost is left out. */
export async function baselineVersions(
	root: string,
	{ gitDir }: Baseline,
	names: readonly string[],
	blobs: Blobs,
): Promise<Map<string, Version>> {
	const versions = new Map<string, Version>();
	if (names.length === 0) return versions;
	const folder = blobs.temporaryPath();
	const args = ["checkout-index", `--prefix=${folder}/`, "-z", "--stdin"];
	await git(root, args, { gitDir, input: names.join("\0"), accepts: () => true, timeoutSeconds: 300 });
	await inSlices(names, async (name) => {
		if (!inspect(join(folder, name))) return;
		const { id, mode } = await blobs.take(join(folder, name));
		versions.set(name, { id, mode });
	});
	remove(folder);
	return versions;
}

/** If git has lost the commit that the baseline names, goes on with the index alone. False if it has not. */
export async function dropLostHead(root: string, { gitDir, borrows }: Baseline): Promise<boolean> {
	if (!borrows || (await runGit(root, ["cat-file", "-e", "HEAD"], { gitDir }).catch(() => undefined))) return false;
	writeFileSync(join(gitDir, "HEAD"), NO_HEAD);
	return true;
}
