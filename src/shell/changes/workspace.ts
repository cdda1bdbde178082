import type { FileStep } from "../../core/changes/file-step.ts";
import type { Landing } from "../../core/changes/run-place.ts";
import type { Changes } from "../../core/changes/summary.ts";
import type { RunHeader } from "../../core/changes/watch/attribution.ts";
import type { Tool } from "../../core/tools/tool.ts";

/** One tool call of a run, after the hooks have let it through. */
export interface WatchedCall {
	readonly tool: Tool;
	/** As the tool gets them. A relative path starts at the workspace's `cwd`. */
	readonly args: unknown;
	/** As the model wrote them. Absent for a call that a tool makes. */
	readonly asked?: unknown;
}

export type Watch =
	/** The call must not run, for this reason. */
	| { readonly refusal: string }
	/** `end` is called once the tool and its `tool_result` hooks are done. It never rejects. */
	| { readonly refusal?: undefined; readonly end: (succeeded: boolean) => Promise<void> };

/** Where one run works, and the watch over what it changes there. Nothing here rejects. */
export interface Workspace {
	/** The folder that its tools act in. */
	readonly cwd: string;
	/** Set where `cwd` lies in a private copy: the copy's top folder, and the real folder that it stands for. */
	readonly copy?: { readonly root: string; readonly original: string };
	/** Called before every call, reads and calls made by other tools included. */
	readonly watch: (call: WatchedCall) => Promise<Watch>;
	/** Called before hooks that may rewrite the run's files, as a formatter does. Gives what to call after them. */
	readonly watchHooks: () => Promise<() => Promise<unknown>>;
	/**
	 * The run has answered: frees its files for other runs, and merges its copy if it is to be merged. It may be
	 * prompted again afterwards, and then goes on from the project as it is.
	 */
	readonly land: () => Promise<Landing>;
	/** Ends the watch and stores the changes. Work in a copy that has not been merged is held. */
	readonly close: () => Promise<Changes>;
}

/** A workspace as the changes service holds it. */
export interface OpenWorkspace extends Workspace {
	readonly header: RunHeader;
	/** What the run has changed so far, with the project's paths. */
	readonly stepsSoFar: () => Promise<readonly FileStep[]>;
}
