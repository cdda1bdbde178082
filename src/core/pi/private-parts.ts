import { oneLine } from "../text.ts";

interface PrivatePart {
	/** Whether a guard, a restriction or the user's work could be at risk without it. */
	readonly protects: boolean;
	/** Completes "pi-orchestrator cannot …". */
	readonly job: string;
}

/** What the extension takes from pi beyond its public API. */
export const PRIVATE_PARTS = {
	session: { protects: true, job: "reach the session whose hooks must bind workers" },
	agentFolder: { protects: true, job: "find the session's agent folder, which holds your restrictions" },
	toolChanges: { protects: true, job: "notice that a tool has been switched off" },
	pathRules: { protects: true, job: "tell which file a path means to pi's tools" },
	dialogs: { protects: true, job: "show workers' approvals one at a time, each under its run's name" },
	focus: { protects: true, job: "keep a worker's approval from taking the keys that you are typing" },
	sharedHooks: { protects: true, job: "run your extensions' hooks for workers" },
	hookEvents: { protects: true, job: "put search results and a check's output to your hooks" },
	requests: { protects: true, job: "give workers the conversation as your hooks have redacted it" },
	turns: { protects: true, job: "pass what you type on to workers, and deliver their results" },
	cacheWarmer: { protects: false, job: "keep pi's cache warm after a worker's answer" },
	unseenEntries: { protects: false, job: "keep the state of tools that workers call, such as a todo list" },
	gateways: { protects: false, job: "give workers codemode and tool_search" },
	toolRenderers: { protects: false, job: "draw workers' calls as pi draws its own" },
	promptHooks: { protects: false, job: "switch delegate on again when a later extension drops it before a prompt" },
	promptPreparation: { protects: false, job: "hold a background result back while your prompt is being prepared" },
	subagents: { protects: false, job: "exempt other extensions' subagents from delegating" },
} as const satisfies Record<string, PrivatePart>;

export type PartName = keyof typeof PRIVATE_PARTS;

/** Why the gate stands down without a part that protects the user. */
export const unsupportedBy = (part: PartName, version: string): string =>
	`with pi ${version} it cannot ${PRIVATE_PARTS[part].job}. Update pi-orchestrator, or use a pi that it supports.`;

export const failedToStart = (error: string, version: string): string =>
	`with pi ${version} it could not start (${oneLine(error)}).`;

/** For the doctor. */
export const lostJob = (part: PartName, version: string): string =>
	`With pi ${version}, pi-orchestrator cannot ${PRIVATE_PARTS[part].job}.`;
