import { type ChildProcessByStdio, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { text as readAll } from "node:stream/consumers";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { argumentsForFiles, argumentsForLines, parseFoundLine } from "../../../core/search/ripgrep-format.ts";
import type { FoundLine, Search } from "../../../core/search/search.ts";
import { jsonLines } from "../../json-lines.ts";

// pi's grep cannot be given a list of files, so ripgrep is run here with the same flags, from the same place.

const fromBase64 = (bytes: string): string => Buffer.from(bytes, "base64").toString();

function start(
	args: readonly string[],
	cwd: string,
	signal: AbortSignal,
): ChildProcessByStdio<null, Readable, Readable> {
	// pi downloads ripgrep to here when it is not on PATH.
	const downloaded = join(getAgentDir(), "bin", process.platform === "win32" ? "rg.exe" : "rg");
	return spawn(existsSync(downloaded) ? downloaded : "rg", args, { cwd, signal, stdio: ["ignore", "pipe", "pipe"] });
}

/** The names of the files under `target` that match, sorted. Rejects for a bad pattern. */
export async function matchingFiles(
	search: Search,
	cwd: string,
	target: string,
	signal: AbortSignal,
): Promise<string[]> {
	const child = start(argumentsForFiles(search, target), cwd, signal);
	const [names, errors] = await Promise.all([readAll(child.stdout), readAll(child.stderr), once(child, "close")]);
	if (child.exitCode === 2 && errors.trim()) throw new Error(errors.trim());
	return names.split("\0").filter(Boolean).sort();
}

/** The matches in these files, with their context, in order. ripgrep is stopped when the caller stops reading. */
export async function* linesIn(
	search: Search,
	cwd: string,
	files: readonly string[],
	signal: AbortSignal,
): AsyncGenerator<FoundLine> {
	if (files.length === 0) return;
	const child = start(argumentsForLines(search, files), cwd, signal);
	child.on("error", () => {});
	try {
		for await (const line of jsonLines(child.stdout)) {
			const found = parseFoundLine(line, fromBase64);
			if (found) yield found;
		}
		signal.throwIfAborted();
	} finally {
		child.kill();
	}
}
