import { once } from "../../core/caches.ts";
import { type FileStep, formattedPaths, ownSteps } from "../../core/changes/file-step.ts";
import { landingOf } from "../../core/changes/run-place.ts";
import { NO_CHANGES } from "../../core/changes/summary.ts";
import { isRunningCommand, type RunHeader } from "../../core/changes/watch/attribution.ts";
import { realPath } from "../paths.ts";
import type { Context } from "./context.ts";
import { storeChanges } from "./store-changes.ts";
import { type CallSite, watchCall } from "./watch/call-watch.ts";
import { accountOf, type RunWatch, watchRun } from "./watch/run-watch.ts";
import type { OpenWorkspace } from "./workspace.ts";

/** A run that works in the real folder. Until its first call that may change something, nothing is watched. */
export function projectWorkspace(
	context: Context,
	header: RunHeader,
	cwd: string,
	root: () => Promise<string>,
): OpenWorkspace {
	const { claims, nameOf } = context;
	const run = header.id;
	const openHooks = new Set<() => Promise<void>>();
	let watching: Promise<RunWatch> | undefined;

	function watch(): Promise<RunWatch> {
		watching ??= root().then((folder) => watchRun(context, header, folder, false));
		return watching;
	}

	async function recorded(): Promise<FileStep[]> {
		const current = await watching;
		return current ? ownSteps(accountOf(current.watcher, header).steps) : [];
	}

	async function startHooks(): Promise<(() => Promise<void>) | undefined> {
		const paths = formattedPaths(await recorded());
		return paths.length > 0 ? (await watch()).watcher.startHooks(run, paths) : undefined;
	}

	async function watchHooks(): Promise<() => Promise<void>> {
		const started = startHooks();
		const end = once(async (): Promise<void> => {
			await (await started)?.();
			openHooks.delete(end);
		});
		openHooks.add(end);
		await started;
		return end;
	}

	const site: CallSite = {
		run,
		cwd,
		claims,
		watcherFor: async () => (await watch()).watcher,
		startCommand: async (text) => (await watch()).startCommand(text, realPath(cwd)),
		note: async (caveat) => (await watch()).note(caveat),
		wroteElsewhere: async (path) => (await watch()).wroteElsewhere(path),
	};

	return {
		header,
		cwd,
		watch: (call) => watchCall(site, call),
		watchHooks,
		async land() {
			claims.dispatch({ type: "released", run });
			return landingOf(await recorded(), [], nameOf);
		},
		async stepsSoFar() {
			const watcher = (await watching)?.watcher;
			if (watcher && isRunningCommand(watcher.state(), run)) await watcher.snapshot();
			return recorded();
		},
		async close() {
			// Snapshots leave a file alone while hooks are watched, so the last one would miss it.
			for (const end of openHooks) await end();
			const current = await watching;
			const changes = current
				? await storeChanges(context, current.working.blobs, await current.observed())
				: NO_CHANGES;
			current?.close();
			claims.dispatch({ type: "released", run });
			return changes;
		},
	};
}
