// pi does not export how its file tools place a path, so its rules are repeated here. path-probe.ts checks them.
import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { asWindowsPath, plainSpelling } from "../../core/changes/real-paths.ts";
import { attempt } from "../attempt.ts";

export function expandPath(path: string, base: string): string {
	const isWindows = process.platform === "win32";
	const fromUrl = path.startsWith("file://") && attempt(() => fileURLToPath(path));
	const native = isWindows ? asWindowsPath(path) : path;
	return resolve(base, fromUrl || native.replace(isWindows ? /^~(?=$|[\\/])/ : /^~(?=$|\/)/, homedir));
}

/** The path as it is spelt on disk, where only another spelling of it exists. */
export function asOnDisk(path: string): string {
	if (existsSync(path) || dirname(path) === path) return path;
	const folder = asOnDisk(dirname(path));
	const wanted = plainSpelling(basename(path));
	const name = attempt(() => readdirSync(folder))?.find((entry) => plainSpelling(entry) === wanted);
	return name ? join(folder, name) : path;
}
