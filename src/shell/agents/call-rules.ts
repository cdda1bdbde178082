import type { Ignore } from "ignore";
import type { Agent } from "../../core/agents/agent.ts";
import { ALLOWED, type Judgement, unjudged } from "../../core/agents/rules/finding.ts";
import { judge, showsInSearch } from "../../core/agents/rules/judge.ts";
import type { Files } from "../../core/agents/rules/path-patterns.ts";
import type { NamedTool } from "../../core/agents/tool-names.ts";
import { cached } from "../../core/caches.ts";
import { errorText } from "../../core/text.ts";
import { loadGitignore } from "../gitignore.ts";
import { asOnDisk, expandPath, realPath } from "../paths.ts";

/** Where a call is made. `project` is the folder that pi runs in, and `cwd` the run's own. */
export type Place = Pick<Files, "cwd" | "project">;

const gitignores = new Map<string, Ignore>();

const withForwardSlashes = (path: string): string => (process.platform === "win32" ? path.replaceAll("\\", "/") : path);

function locate(path: string, folder: string): string[] {
	const written = expandPath(path, folder);
	// pi's read and edit open a file of nearly the same name where the written one is missing.
	return [...new Set([written, realPath(written), realPath(asOnDisk(written))])].map(withForwardSlashes);
}

async function filesAt(place: Place): Promise<Files> {
	const compile = await loadGitignore();
	const matchesGitignore = (pattern: string, path: string): boolean =>
		cached(gitignores, pattern, () => compile(pattern)).ignores(path);
	// Each rule asks for the same few folders. Links may change, so this lasts for one call only.
	const located = new Map<string, string[]>();
	const locateOnce = (path: string, folder: string): string[] =>
		cached(located, `${folder}\0${path}`, () => locate(path, folder));
	return { ...place, locate: locateOnce, matchesGitignore };
}

/** What an agent's rules say of a call. */
export async function judgeCall(
	agent: Agent,
	tool: string | NamedTool,
	args: unknown,
	place: Place,
): Promise<Judgement> {
	if (!agent.rules) return ALLOWED;
	const call = { agent: agent.name, tool: typeof tool === "string" ? { name: tool } : tool, args };
	try {
		const [files, parser] = await Promise.all([filesAt(place), import("unbash")]);
		return judge(agent.rules, call, files, parser);
	} catch (error) {
		return unjudged(agent.name, errorText(error));
	}
}

/** Whether a search may show a file. */
export async function maySearch(agent: Agent, absolutePath: string, place: Place): Promise<boolean> {
	return !agent.rules || showsInSearch(agent.rules, absolutePath, await filesAt(place));
}
