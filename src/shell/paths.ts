import {
	accessSync,
	constants,
	existsSync,
	lstatSync,
	readFileSync,
	readlinkSync,
	realpathSync,
	statSync,
} from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { plainSpelling, withOtherCase } from "../core/changes/real-paths.ts";
import { attempt } from "./attempt.ts";

export { asOnDisk, expandPath } from "./pi/path-rules.ts";

/** The path and each folder above it. */
export const ancestorsOf = (path: string): string[] =>
	dirname(path) === path ? [path] : [path, ...ancestorsOf(dirname(path))];

/** The path with every link resolved, also where the file is yet to be made. */
export function realPath(path: string, linksLeft = 40): string {
	const real = attempt(() => realpathSync.native(path));
	if (real || dirname(path) === path) return real ?? path;
	const folder = realPath(dirname(path), linksLeft);
	const target = linksLeft > 0 && attempt(() => readlinkSync(path));
	return target ? realPath(resolve(folder, target), linksLeft - 1) : join(folder, basename(path));
}

/** Whether files could be put in a folder, which may be yet to be made. */
export function canBeWrittenIn(folder: string): boolean {
	if (!existsSync(folder)) return dirname(folder) !== folder && canBeWrittenIn(dirname(folder));
	const isWritable = (): boolean => {
		accessSync(folder, constants.W_OK);
		return statSync(folder).isDirectory();
	};
	return attempt(isWritable) ?? false;
}

/** Whether the way to a file leads through a link. */
export const isBehindLink = (path: string): boolean => realPath(dirname(path)) !== dirname(path);

const inode = (path: string): bigint | undefined =>
	attempt(() => lstatSync(path, { bigint: true, throwIfNoEntry: false })?.ino);

/** Whether the disk takes names that differ in case for one name, judged by the nearest folder that has a letter. */
export function ignoresCase(path: string): boolean {
	const twin = (folder: string): string => join(dirname(folder), withOtherCase(basename(folder)));
	const folder = ancestorsOf(dirname(path)).find((place) => twin(place) !== place && inode(place) !== undefined);
	return folder !== undefined && inode(folder) === inode(twin(folder));
}

/** The same for every name of one file, also one that is yet to be made: hard links, other spellings and cases. */
export function fileKey(real: string): string {
	const stats = attempt(() => statSync(real, { bigint: true, throwIfNoEntry: false }));
	if (stats?.isFile() && stats.nlink > 1) return `${stats.dev}:${stats.ino}`;
	return plainSpelling(ignoresCase(real) ? real.toLowerCase() : real);
}

/** Throws for bytes that are not UTF-8, so that a save can never garble them. */
export const readText = (file: string): string =>
	new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(readFileSync(file));
