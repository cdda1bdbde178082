/** A tool as its host has registered it. */
export interface Tool {
	readonly name: string;
	readonly description?: string;
	/** Whether the host, or the extension that owns the tool, has it switched on. */
	readonly enabled: boolean;
	/** Whether it comes with the host rather than from an extension. */
	readonly builtin: boolean;
	/** The ids that `ext:<id>` knows its owner by. The first is the one shown. */
	readonly owner?: readonly string[];
	/** Reachable through a script or a tool search, but not declared to the model. */
	readonly scriptOnly?: boolean;
	/** Only the session's own model can call it, so a worker cannot borrow it. */
	readonly modelOnly?: boolean;
	/** Its author says that it changes nothing. */
	readonly readOnly?: boolean;
}

/** The tool names of a host. */
export interface Host {
	/** An extension that registers one of these names shadows a builtin. */
	readonly builtins: readonly string[];
	/** The builtins that are on unless someone switches them off. */
	readonly defaults: readonly string[];
}

export const DELEGATE = "delegate";
export const SHELL_TOOLS: readonly string[] = ["bash", "powershell"];
export const FILE_WRITERS: readonly string[] = ["edit", "write"];
export const SEARCH_TOOLS: readonly string[] = ["grep", "find", "ls"];
/** Tools whose only job is to reach other tools. */
export const GATEWAY_TOOLS: readonly string[] = ["codemode", "tool_search"];

export const PI_HOST: Host = {
	builtins: ["read", ...SHELL_TOOLS, ...FILE_WRITERS, ...SEARCH_TOOLS],
	defaults: ["read", "bash", ...FILE_WRITERS],
};

export const byName = (a: { name: string }, b: { name: string }): number =>
	Number(a.name > b.name) - Number(a.name < b.name);

export const namesOf = (items: readonly { name: string }[]): string[] => items.map(({ name }) => name);

export function onlyReads({ name, readOnly }: Tool): boolean {
	if (SHELL_TOOLS.includes(name) || FILE_WRITERS.includes(name)) return false;
	return readOnly === true || name === "read" || SEARCH_TOOLS.includes(name) || GATEWAY_TOOLS.includes(name);
}
