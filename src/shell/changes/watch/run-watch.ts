import { ownSteps } from "../../../core/changes/file-step.ts";
import { CAVEATS } from "../../../core/changes/summarize.ts";
import type { Account, RunHeader } from "../../../core/changes/watch/attribution.ts";
import { needsLastSnapshot } from "../../../core/changes/watch/watching.ts";
import { fileKey } from "../../paths.ts";
import type { Context } from "../context.ts";
import type { Working } from "../store/working-folder.ts";
import type { CallSite } from "./call-watch.ts";
import type { Watcher } from "./watcher.ts";

/** What was seen of a run in the real project. */
export interface Observed {
	readonly header: RunHeader;
	readonly watcher: Watcher;
	readonly caveats: readonly string[];
	/** Files that its calls wrote on some other machine. */
	readonly elsewhere: readonly string[];
}

export const accountOf = (watcher: Watcher, header: RunHeader): Account =>
	watcher.state().accounts.get(header.id) ?? { header, steps: [], ranCommands: false };

/** The watch over one run in the real project. */
export interface RunWatch extends Pick<CallSite, "note" | "wroteElsewhere"> {
	/** `cwd` is where the command starts, if that is in the project. */
	readonly startCommand: (text: string, cwd?: string) => Promise<() => Promise<void>>;
	readonly working: Working;
	readonly watcher: Watcher;
	/** Takes the last snapshot. */
	readonly observed: () => Promise<Observed>;
	readonly close: () => void;
}

export function watchRun(
	{ workingFolder, claims }: Context,
	header: RunHeader,
	root: string,
	inCopy: boolean,
): RunWatch {
	const { working, release } = workingFolder.use();
	const watcher = working.watcherOf(root);
	const run = header.id;
	const note = (caveat: string): void => watcher.send({ type: "noted", run, caveat });
	watcher.send({ type: "opened", header });

	async function startCommand(text: string, cwd?: string): Promise<() => Promise<void>> {
		(await watcher.snapshot()).forEach(note);
		const end = watcher.startCommand({ run, text, cwd, inCopy });
		const earlier = accountOf(watcher, header).steps.length;
		return async () => {
			(await end()).forEach(note);
			const witnesses = [...watcher.state().accounts.keys()].filter((other) => other !== run);
			if (witnesses.length === 0) return;
			const steps = ownSteps(accountOf(watcher, header).steps.slice(earlier));
			const files = steps.map(({ path, before }) => ({ file: fileKey(path), path, before: before.id }));
			claims.dispatch({ type: "commandChanged", run, files, witnesses });
		};
	}

	async function observed(): Promise<Observed> {
		if (needsLastSnapshot(watcher.state(), run, inCopy, Date.now())) (await watcher.snapshot()).forEach(note);
		const { caveats = [], elsewhere = [] } = accountOf(watcher, header);
		return { header, watcher, caveats, elsewhere };
	}

	return {
		working,
		watcher,
		startCommand,
		note,
		wroteElsewhere: (path) => watcher.send({ type: "noted", run, caveat: CAVEATS.elsewhere, elsewhere: path }),
		observed,
		close() {
			watcher.send({ type: "closed", run });
			release();
		},
	};
}
