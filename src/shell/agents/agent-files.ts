import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { CONFIG_DIR_NAME } from "@earendil-works/pi-coding-agent";
import { decodeAgent, MAX_AGENT_BYTES, nameOfFile, TOO_LARGE } from "../../core/agents/agent.ts";
import {
	type AgentFile,
	assembleFleet,
	distrusted,
	type Fleet,
	isAgentFileName,
	MAX_FOLDER_ENTRIES,
	mayHoldAgents,
	projectLevels,
	skipped,
	tooManyEntries,
} from "../../core/agents/fleet.ts";
import type { Config } from "../../core/config/config.ts";
import { errorText } from "../../core/text.ts";
import { isRepository } from "../changes/watch/repository.ts";
import { ancestorsOf, expandPath, readText } from "../paths.ts";
import { agentDirOf } from "../pi/internals.ts";
import type { Parent } from "../pi/parent.ts";
import { userTrustsProject } from "../pi/trust.ts";
import { decodeShipped, SHIPPED } from "./shipped-agents.ts";

function projectFolders(parent: Parent, problems: string[]): string[] {
	const folders = projectLevels(ancestorsOf(parent.ctx.cwd), isRepository)
		.map((folder) => join(folder, CONFIG_DIR_NAME, "agents"))
		.filter(existsSync);
	if (!folders[0]) return [];
	if (userTrustsProject(parent)) return folders;
	problems.push(distrusted(folders[0]));
	return [];
}

/** Breadth first, so that of two files with one name the shallower wins. `seen` stops link loops and repeats. */
function readFolder(root: string, seen: Set<string>, problems: string[]): AgentFile[] {
	const files: AgentFile[] = [];
	const paths = [root];
	const decode = root === SHIPPED ? decodeShipped : decodeAgent;
	for (const path of paths) {
		const isAgent = path !== root && isAgentFileName(basename(path));
		try {
			const stats = statSync(path, { bigint: true });
			if (stats.isDirectory() || path === root) {
				const identity = `${stats.dev}:${stats.ino}`;
				if (seen.has(identity)) continue;
				seen.add(identity);
				const names = readdirSync(path).filter(mayHoldAgents);
				if (paths.length + names.length > MAX_FOLDER_ENTRIES) throw new Error(tooManyEntries(root));
				paths.push(...names.sort().map((name) => join(path, name)));
			} else if (isAgent && stats.isFile()) {
				if (stats.size > MAX_AGENT_BYTES) throw new Error(TOO_LARGE);
				files.push({ ...decode(readText(path), path), file: path });
			}
		} catch (error) {
			if (isAgent) files.push({ file: path, name: nameOfFile(path), error: errorText(error) });
			else problems.push(skipped(path, errorText(error)));
		}
	}
	return files;
}

export function discoverFleet(parent: Parent, { agentDirs, builtinFleet }: Config): Fleet {
	const problems: string[] = [];
	const folders = [
		...projectFolders(parent, problems),
		...[join(agentDirOf(parent), "agents")].filter(existsSync),
		...agentDirs.map((folder) => expandPath(folder.trim(), agentDirOf(parent))),
		...(builtinFleet ? [SHIPPED] : []),
	];
	const seen = new Set<string>();
	const files = folders.flatMap((folder) => readFolder(folder, seen, problems));
	return assembleFleet(files, problems);
}
