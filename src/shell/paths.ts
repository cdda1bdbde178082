import { existsSync, readdirSync, readFileSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

/** The result, or undefined where failing is an ordinary answer, such as a file not being there. */
export function attempt<Result>(action: () => Result): Result | undefined {
	try {
		return action();
	} catch {
		return undefined;
	}
}

/** The path and each folder above it. */
export const ancestorsOf = (path: string): string[] =>
	dirname(path) === path ? [path] : [path, ...ancestorsOf(dirname(path))];

/** Places a path as pi's tools do. */
export const expandPath = (path: string, base: string): string =>
	resolve(
		base,
		(path.startsWith("file://") && attempt(() => fileURLToPath(path))) || path.replace(/^~(?=$|[\\/])/, homedir),
	);

/** The path with every link resolved, also where the file is yet to be made. */
export function realPath(path: string, linksLeft = 40): string {
	const real = attempt(() => realpathSync.native(path));
	if (real || dirname(path) === path) return real ?? path;
	const folder = realPath(dirname(path), linksLeft);
	const target = linksLeft > 0 && attempt(() => readlinkSync(path));
	return target ? realPath(resolve(folder, target), linksLeft - 1) : join(folder, basename(path));
}

/** The same for the spellings that pi's edit tries when a name is missing. */
const plainSpelling = (path: string): string =>
	path
		.normalize()
		.replace(/\p{Zs}/gu, " ")
		.replaceAll("’", "'");

/** The path as it is spelt on disk, where only another spelling of it exists. */
export function asOnDisk(path: string): string {
	if (existsSync(path) || dirname(path) === path) return path;
	const folder = asOnDisk(dirname(path));
	const wanted = plainSpelling(basename(path));
	const name = attempt(() => readdirSync(folder))?.find((entry) => plainSpelling(entry) === wanted);
	return name ? join(folder, name) : path;
}

/** The same for every name of one file: hard links and other spellings. */
export function fileKey(real: string): string {
	const stats = attempt(() => statSync(real));
	return stats?.isFile() && stats.nlink > 1 ? `${stats.dev}:${stats.ino}` : plainSpelling(real);
}

/** Throws for bytes that are not UTF-8, so that a save can never garble them. */
export const readText = (file: string): string =>
	new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(readFileSync(file));
