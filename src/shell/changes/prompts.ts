import { type FileStep, formattedPaths } from "../../core/changes/file-step.ts";
import { checkpointNameIn } from "../../core/changes/store/checkpoint.ts";
import { undoKeysOf } from "../../core/changes/undo/choice.ts";
import { type PromptTimes, promptOfRun, reducePromptTimes } from "../../core/changes/undo/prompt-times.ts";
import { isSame, stampOf, type Version } from "../../core/changes/version.ts";
import { liveIds } from "../../core/runs/state.ts";
import { inSlices } from "../event-loop.ts";
import { createStateStore } from "../store.ts";
import { type Context, withWorking } from "./context.ts";
import { inspect } from "./watch/blobs.ts";

/** Tells which of the user's prompts a run belongs to, by when that prompt began. */
export interface Prompts {
	readonly current: () => number;
	readonly of: (run: string) => number;
	readonly stop: () => void;
}

export function followPrompts({ parent, runs }: Context): Prompts {
	const first: PromptTimes = { current: Date.now(), ofLiveRuns: new Map() };
	const { state, dispatch } = createStateStore(first, reducePromptTimes);
	const stop = parent.session.subscribe((event) => {
		if (event.type === "agent_settled") dispatch({ type: "settled" });
		if (event.type === "message_start") dispatch({ type: "message", role: event.message.role, at: Date.now() });
	});
	runs.subscribe((now, before) => {
		if (now.live.length !== before.live.length) dispatch({ type: "live", runs: liveIds(now) });
	});
	return { current: () => state().current, of: (run) => promptOfRun(state(), run), stop };
}

/**
 * A formatter may rewrite the workers' files after the orchestrator's last message. That belongs to the prompt, which
 * could otherwise not be undone, so those files are compared before and after the hooks.
 */
export function followClosingHooks(context: Context, prompts: Prompts): void {
	const { parent, runs, checkpoints, workingFolder } = context;
	const beforeHooks = new Map<string, { readonly key: string; readonly version: Version }>();

	async function noteFiles(): Promise<void> {
		const keys = undoKeysOf(runs.state().ended, prompts.current());
		beforeHooks.clear();
		if (keys.length === 0 || !workingFolder.current()) return;
		await withWorking(context, async ({ blobs }) => {
			for (const key of keys) {
				const paths = formattedPaths((await checkpoints.read(key)).steps);
				await inSlices(paths, async (path) => beforeHooks.set(path, { key, version: await blobs.save(path) }));
			}
		});
	}

	async function addHookChanges(): Promise<void> {
		const touched = [...beforeHooks].filter(([path, { version }]) => {
			const stats = inspect(path);
			return version.recent || version.stamp !== (stats && stampOf(stats));
		});
		beforeHooks.clear();
		// A run that is still at work may be the author.
		if (touched.length === 0 || runs.state().live.length > 0) return;
		await withWorking(context, async ({ blobs }) => {
			for (const [key, files] of Map.groupBy(touched, ([, noted]) => noted.key)) {
				const added: FileStep[] = [];
				await inSlices(files, async ([path, { version: before }]) => {
					const after = await blobs.save(path);
					if (!isSame(before, after))
						added.push({ path, before, after, author: "hook", at: Date.now(), doubtful: true });
				});
				if (added.length === 0) continue;
				const checkpoint = await checkpoints.load(key, blobs);
				await checkpoints.save(checkpointNameIn(key), { ...checkpoint, steps: [...checkpoint.steps, ...added] }, blobs);
			}
		});
	}

	// If either fails, undo treats the hooks' changes like any later edit.
	parent.pi.on("message_end", async ({ message }) => {
		if (message.role === "assistant" && message.stopReason !== "toolUse") await noteFiles().catch(() => {});
	});
	parent.pi.on("agent_settled", () => addHookChanges().catch(() => {}));
}
