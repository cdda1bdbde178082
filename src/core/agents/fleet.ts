import { fold } from "../text.ts";
import { byName } from "../tools/tool.ts";
import type { Agent, DecodedAgent } from "./agent.ts";

export type AgentFile = DecodedAgent & { readonly file: string };

export interface Fleet {
	readonly agents: readonly Agent[];
	readonly disabled: readonly Agent[];
	/** For a file, the files of the same agent name that it takes the place of. */
	readonly shadows: ReadonlyMap<string, readonly string[]>;
	readonly problems: readonly string[];
}

export const skipped = (path: string, cause: string): string => `Skipped ${path}: ${cause}`;

/** Documents go by capitals, so that `changelog.md` and `readme-writer.md` can be agents. */
export const isAgentFileName = (name: string): boolean =>
	/\.md$/i.test(name) &&
	!/^readme\./i.test(name) &&
	!/^((README|LICENSE|CONTRIBUTING)[._-]|(CHANGELOG|AGENTS|CLAUDE)\.)/.test(name);

/** Whether an entry of an agent folder is worth opening. */
export const mayHoldAgents = (name: string): boolean => !name.startsWith(".") && name !== "node_modules";

export const onDuty = (agents: readonly Agent[]): Agent[] => agents.filter(({ disabled }) => !disabled);

/**
 * Picks one file for each name, from files in order of precedence. A bad file still holds its name: falling back to
 * the agent that it shadows could hand out tools that it was written to take away.
 */
export function assembleFleet(files: readonly AgentFile[], otherProblems: readonly string[] = []): Fleet {
	const groups = [...Map.groupBy(files, (file) => fold(file.agent ? file.agent.name : file.name)).values()];
	const ranked = groups as [AgentFile, ...AgentFile[]][];
	const shadows = new Map(ranked.map(([first, ...rest]) => [first.file, rest.map(({ file }) => file)]));
	const winners = ranked.flatMap(([first]) => first.agent ?? []).sort(byName);
	const badFiles = files.flatMap(({ file, error }) => {
		if (!error) return [];
		const hidden = shadows.get(file)?.[0];
		return skipped(file, hidden ? `${error} Until it is fixed, ${hidden} stays off too.` : error);
	});
	return {
		agents: onDuty(winners),
		disabled: winners.filter(({ disabled }) => disabled),
		shadows,
		problems: [...otherProblems, ...badFiles],
	};
}

export const MAX_FOLDER_ENTRIES = 10_000;

export const tooManyEntries = (folder: string): string => `${folder} holds over ${MAX_FOLDER_ENTRIES} entries.`;

/** Why a project's agent folders are not read. */
export const distrusted = (folder: string): string =>
	`${folder} is not read, because you have not trusted this project. Use /trust and restart, or pass --approve.`;

export const findAgent = (fleet: readonly Agent[], name: string): Agent | undefined =>
	fleet.find((agent) => fold(agent.name) === fold(name.trim()));

/** Of a folder and those above it, the ones that may hold the project's agents: up to its repository's top, if any. */
export const projectLevels = (above: readonly string[], isRepository: (folder: string) => boolean): string[] =>
	above.slice(0, Math.max(above.findIndex(isRepository), 0) + 1);
