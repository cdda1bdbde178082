import { formattedPaths } from "../../core/changes/file-step.ts";
import { checkpointNameIn } from "../../core/changes/store/checkpoint.ts";
import { undoKeysOf } from "../../core/changes/undo/choice.ts";
import type { NotedFile, SeenAgain } from "../../core/changes/undo/closing-hooks.ts";
import {
	hookSteps,
	isLastMessage,
	mayHaveChanged,
	reduceNoted,
	withoutFilesOf,
} from "../../core/changes/undo/closing-hooks.ts";
import { type PromptTimes, promptOfRun, reducePromptTimes } from "../../core/changes/undo/prompt-times.ts";
import { liveIds } from "../../core/runs/state.ts";
import { inSlices } from "../event-loop.ts";
import { createStateStore } from "../store.ts";
import { type Context, withWorking } from "./context.ts";
import { inspect } from "./watch/blobs.ts";
import type { OpenWorkspace } from "./workspace.ts";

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

/** Compares the workers' files before and after the hooks that run at the end of a prompt, such as a formatter. */
export function followClosingHooks(context: Context, prompts: Prompts, open: ReadonlySet<OpenWorkspace>): void {
	const { parent, runs, checkpoints, workingFolder } = context;
	const { state, dispatch } = createStateStore([], reduceNoted);
	const endsOfLiveRuns: (() => Promise<unknown>)[] = [];

	const endLiveRuns = (): Promise<unknown> => Promise.all(endsOfLiveRuns.splice(0).map((end) => end()));

	async function noteFiles(): Promise<void> {
		// Without a screen, the prompt does not end until they have.
		for (const workspace of parent.ctx.hasUI ? open : []) endsOfLiveRuns.push(await workspace.watchHooks());
		const keys = undoKeysOf(runs.state().ended, prompts.current());
		dispatch({ type: "cleared" });
		if (keys.length === 0 || !workingFolder.current()) return;
		await withWorking(context, async ({ blobs }) => {
			const files: NotedFile[] = [];
			for (const key of keys) {
				const paths = formattedPaths((await checkpoints.read(key)).steps);
				await inSlices(paths, async (path) => files.push({ path, key, version: await blobs.save(path) }));
			}
			dispatch({ type: "noted", files });
		});
	}

	async function addHookChanges(): Promise<void> {
		await endLiveRuns();
		const changed = state().filter((file) => mayHaveChanged(file, inspect(file.path)));
		dispatch({ type: "cleared" });
		if (changed.length === 0) return;
		const ofLiveRuns = await Promise.all([...open].map((workspace) => workspace.stepsSoFar()));
		const touched = withoutFilesOf(changed, ofLiveRuns.flat());
		await withWorking(context, async ({ blobs }) => {
			const files: SeenAgain[] = [];
			await inSlices(touched, async (file) => files.push({ ...file, now: await blobs.save(file.path) }));
			for (const [key, added] of hookSteps(files, Date.now())) {
				const checkpoint = await checkpoints.load(key, blobs);
				await checkpoints.save(checkpointNameIn(key), { ...checkpoint, steps: [...checkpoint.steps, ...added] }, blobs);
			}
		});
	}

	// If either fails, undo treats the hooks' changes like any later edit.
	parent.pi.on("message_end", async ({ message }) => {
		// The prompt has gone on after all.
		await endLiveRuns();
		if (isLastMessage(message)) await noteFiles().catch(() => {});
	});
	parent.pi.on("agent_settled", () => addHookChanges().catch(() => {}));
}
