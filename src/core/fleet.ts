import type { Agent, DecodedAgent } from "./agent.ts";
import { fold } from "./text.ts";
import { byName } from "./tool.ts";

export type AgentFile = DecodedAgent & { readonly file: string };

export interface Fleet {
	readonly agents: readonly Agent[];
	readonly disabled: readonly Agent[];
	/** For a file, the files of the same agent name that it takes the place of. */
	readonly shadows: ReadonlyMap<string, readonly string[]>;
	readonly problems: readonly string[];
}

export const isAgentFileName = (name: string): boolean =>
	/\.md$/i.test(name) && !/^(\.|(readme|changelog|license|contributing|agents|claude)\.)/i.test(name);

/**
 * Picks one file for each name, from files in order of precedence. A bad file still holds its name: falling back to
 * the agent that it shadows could hand out tools that it was written to take away.
 */
export function assembleFleet(files: readonly AgentFile[], otherProblems: readonly string[] = []): Fleet {
	const groups = [...Map.groupBy(files, (file) => fold(file.agent ? file.agent.name : file.name)).values()];
	const shadows = new Map(groups.map(([first, ...rest]) => [first?.file ?? "", rest.map(({ file }) => file)]));
	const winners = groups.flatMap(([first]) => first?.agent ?? []).sort(byName);
	const skipped = files.flatMap(({ file, error }) => {
		const hidden = shadows.get(file)?.[0];
		return error ? `Skipped ${file}: ${error}${hidden ? ` Until it is fixed, ${hidden} stays off too.` : ""}` : [];
	});
	return {
		agents: winners.filter(({ disabled }) => !disabled),
		disabled: winners.filter(({ disabled }) => disabled),
		shadows,
		problems: [...otherProblems, ...skipped],
	};
}

export interface TrustFacts {
	/** pi's own verdict. It is also true where pi found nothing to ask about, and pi does not ask about agents. */
	readonly piTrusts: boolean;
	/** Whether a person decided: pi had reason to ask, or there is a saved decision, a flag or a setting. */
	readonly decided: boolean;
}

/** Why a project's agent folders are not read, if they are not. */
export const distrust = ({ piTrusts, decided }: TrustFacts, folder: string): string | undefined =>
	piTrusts && decided
		? undefined
		: `${folder} is not read, because you have not trusted this project. Use /trust and restart, or pass --approve.`;
