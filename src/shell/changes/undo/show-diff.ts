import { netSteps } from "../../../core/changes/file-step.ts";
import { isInIgnoredFolder } from "../../../core/changes/summarize.ts";
import { diffParts, diffText, stepsOfPart } from "../../../core/changes/undo/diff.ts";
import { annotatedPatch } from "../../../core/changes/undo/undo-text.ts";
import type { Run } from "../../../core/runs/run.ts";
import { type Context, withWorking } from "../context.ts";
import type { OpenWorkspace } from "../workspace.ts";
import { patchOf } from "./compare.ts";
import { loadAll } from "./revert.ts";

/** Shows a run's changes, or else the last prompt's. */
export function showDiff(context: Context, open: ReadonlySet<OpenWorkspace>, run: Run | undefined): Promise<string> {
	const { nameOf, runs } = context;
	const concerned = [...open].filter(({ header }) => !run || header.id === run.id);
	return withWorking(context, async (working) => {
		const live = await Promise.all(concerned.map(async (each) => ({ ...each.header, steps: await each.stepsSoFar() })));
		const pieces: (string | undefined)[] = [];
		for (const part of diffParts(run, runs.state().ended, live)) {
			const steps = stepsOfPart(part, (await loadAll(context, working, part.keys)).steps);
			const patched = steps.filter((step) => !isInIgnoredFolder(step));
			pieces.push(part.heading, annotatedPatch(await patchOf(working.blobs, patched, nameOf), netSteps(steps), nameOf));
		}
		return diffText(pieces, run);
	});
}
