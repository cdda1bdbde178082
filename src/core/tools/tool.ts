import type { Role } from "./roles.ts";

/** A tool as its host has registered it. */
export interface Tool {
	readonly name: string;
	readonly description?: string;
	/** Without it, a tool with a well-known name such as `bash` or `write_file` has that name's role. */
	readonly role?: Role;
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

export const PI_HOST: Host = {
	builtins: ["read", "bash", "powershell", "edit", "write", "grep", "find", "ls"],
	defaults: ["read", "bash", "edit", "write"],
};

export const byName = (a: { name: string }, b: { name: string }): number =>
	Number(a.name > b.name) - Number(a.name < b.name);

export const namesOf = (items: readonly { name: string }[]): string[] => items.map(({ name }) => name);

const isSameTool = (a: Tool, b: Tool): boolean =>
	a.name === b.name &&
	a.description === b.description &&
	a.role === b.role &&
	a.enabled === b.enabled &&
	a.builtin === b.builtin &&
	a.scriptOnly === b.scriptOnly &&
	a.modelOnly === b.modelOnly &&
	a.readOnly === b.readOnly &&
	(a.owner === b.owner || JSON.stringify(a.owner) === JSON.stringify(b.owner));

/** This is asked on every turn, of what may be thousands of tools. */
export const areSameTools = (a: readonly Tool[], b: readonly Tool[]): boolean =>
	a.length === b.length && a.every((tool, index) => isSameTool(tool, b[index] as Tool));
