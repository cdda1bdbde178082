import { execFile } from "node:child_process";
import { devNull } from "node:os";
import { gitEnvironment, gitFailed, gitSettings, gitTimedOut } from "../../core/changes/watch/git-input.ts";
import { ownTurn } from "../event-loop.ts";

export interface GitOptions {
	/** A git folder of our own, with `cwd` as its work tree. */
	readonly gitDir?: string;
	/** An index to use in place of that folder's. */
	readonly indexFile?: string;
	/** It reads the user's repository, whose owner git checks against the user's settings. */
	readonly asUser?: boolean;
	readonly input?: string;
	/** Whether an exit code other than 0 is an answer. */
	readonly accepts?: (code: number) => boolean;
	readonly timeoutSeconds?: number;
}

export interface GitResult {
	readonly output: Buffer;
	readonly code: number;
	/** The first line that it wrote to standard error. */
	readonly warning?: string;
}

/** Runs git so that no `GIT_*` variable changes the result. Rejects with git's own reason. */
export async function runGit(cwd: string, args: readonly string[], options: GitOptions = {}): Promise<GitResult> {
	const { input, accepts, timeoutSeconds = 20 } = options;
	const limits = { maxBuffer: 2 ** 28, timeout: timeoutSeconds * 1000 };
	const settings = {
		cwd,
		env: gitEnvironment(process.env, { ...options, cwd }, devNull),
		encoding: "buffer",
		windowsHide: true,
		...limits,
	} as const;
	await ownTurn();
	return new Promise((resolve, reject) => {
		const child = execFile("git", [...gitSettings(devNull), ...args], settings, (error, output, errors) => {
			const code = error ? error.code : 0;
			const warning = errors.toString().trim().split("\n")[0] || undefined;
			if (typeof code === "number" && (code === 0 || accepts?.(code))) return resolve({ output, code, warning });
			reject(new Error(error?.killed ? gitTimedOut(args, timeoutSeconds) : gitFailed(args, warning ?? error?.message)));
		});
		child.stdin?.on("error", () => {}).end(input);
	});
}

export const git = async (cwd: string, args: readonly string[], options?: GitOptions): Promise<string> =>
	(await runGit(cwd, args, options)).output.toString();

/** For the commands that say "no" or "they differ" with exit code 1. */
export const isOne = (code: number): boolean => code === 1;
