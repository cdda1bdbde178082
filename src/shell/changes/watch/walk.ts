import { lstatSync, readdirSync, readFileSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join, relative, sep } from "node:path";
import type { Ignore } from "ignore";
import { tooManyFiles } from "../../../core/changes/summarize.ts";
import { isGenerated, isLargeIgnoredFolder, MAX_LOOSE_FILES } from "../../../core/changes/watch/coverage.ts";
import { allFound, type Found } from "../../../core/changes/watch/listing.ts";
import { errorText } from "../../../core/text.ts";
import { attempt } from "../../attempt.ts";
import { loadGitignore } from "../../gitignore.ts";
import { sizeOf } from "./blobs.ts";

interface Rules {
	readonly folder: string;
	readonly matcher: Ignore;
}

async function rulesIn(folder: string): Promise<Rules> {
	const compile = await loadGitignore();
	const text = attempt(() => readFileSync(join(folder, ".gitignore"), "utf8")) ?? "";
	return { folder, matcher: compile(text) };
}

/** Lists a folder that no repository of ours covers. It rejects as soon as there are too many files. */
export async function walk(top: string, isLeftOut: (path: string) => boolean): Promise<Found> {
	const walked: Record<"loose" | "ignored" | "passedOver" | "problems", string[]> = {
		loose: [],
		ignored: [],
		passedOver: [],
		problems: [],
	};
	let seen = 0;
	async function enter(folder: string, outer: readonly Rules[]): Promise<void> {
		const entries = await readdir(folder, { withFileTypes: true }).catch((error) => {
			if (error.code !== "ENOENT" && error.code !== "ENOTDIR") walked.problems.push(errorText(error));
			return [];
		});
		const rules = entries.some(({ name }) => name === ".gitignore") ? [...outer, await rulesIn(folder)] : outer;
		for (const entry of entries) {
			const path = join(folder, entry.name);
			const isFolder = entry.isDirectory();
			const ignores = (rule: Rules): boolean =>
				rule.matcher.ignores(relative(rule.folder, path).replaceAll(sep, "/") + (isFolder ? "/" : ""));
			if (isLeftOut(path)) continue;
			if (entry.name === ".git") walked.passedOver.push(path);
			else if ((isFolder && isGenerated(path)) || rules.some(ignores)) walked.ignored.push(path);
			else if (++seen > MAX_LOOSE_FILES) throw new Error(tooManyFiles(top));
			else if (isFolder) await enter(path, rules);
			else walked.loose.push(path);
		}
	}
	await enter(top, []);
	return allFound([walked]);
}

/** The files at an ignored place, or undefined as soon as they are too many, too large or unreadable. */
export function smallContents(place: string): string[] | undefined {
	if (!attempt(() => lstatSync(place).isDirectory())) return [place];
	const files: string[] = [];
	const folders = [place];
	let bytes = 0;
	for (const folder of folders) {
		const entries = attempt(() => readdirSync(folder, { withFileTypes: true }));
		if (!entries) return undefined;
		for (const entry of entries) {
			const path = join(folder, entry.name);
			if (entry.isDirectory()) folders.push(path);
			else files.push(path);
			bytes += sizeOf(path);
			if (isLargeIgnoredFolder(files.length, folders.length, bytes) || entry.name === ".git") return undefined;
		}
	}
	return files;
}
