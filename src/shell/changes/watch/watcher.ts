import { existsSync, mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { CAVEATS } from "../../../core/changes/summarize.ts";
import type { RunningCommand, Sighting } from "../../../core/changes/watch/attribution.ts";
import type { Baseline } from "../../../core/changes/watch/baseline.ts";
import type { GitStatus } from "../../../core/changes/watch/git-output.ts";
import { type Found, failedListing, foundByGit } from "../../../core/changes/watch/listing.ts";
import { namesIn } from "../../../core/changes/watch/naming.ts";
import {
	caveatsOf,
	mayGetBaseline,
	namedToSave,
	needsModes,
	needsSnapshotToLearn,
	needsTouchedFiles,
	reduceWatching,
	type Subject,
	seenIn,
	type Watching,
	type WatchingEvent,
	watchingOf,
} from "../../../core/changes/watch/watching.ts";
import { errorText } from "../../../core/text.ts";
import { attempt } from "../../attempt.ts";
import { createQueue, inSlices } from "../../event-loop.ts";
import { expandPath, realPath } from "../../paths.ts";
import { createStateStore } from "../../store.ts";
import { type Blobs, inspect, sizeOf } from "./blobs.ts";
import { completeListing } from "./complete-listing.ts";
import { appendEntry, readEntries } from "./journal.ts";
import { createBaseline, dropLostHead, readStatus, watchForTouches } from "./own-git-folder.ts";
import { createModes } from "./read-modes.ts";
import { isRepository, readRefs } from "./repository.ts";
import { readChanges } from "./snapshot.ts";
import { walk } from "./walk.ts";

export interface WatcherNeeds {
	/** Where it keeps its journal and its git folder. */
	readonly folder: string;
	readonly blobs: Blobs;
	readonly isPiFile: (root: string, path: string) => boolean;
	readonly userRanSince: (time: number) => boolean;
}

type EndEdit = () => Promise<void>;

/** Watches one folder, one snapshot at a time. Nothing here rejects. */
export interface Watcher {
	readonly subject: () => Subject;
	readonly state: () => Watching;
	readonly send: (event: WatchingEvent) => void;
	/** Resolves to why something may have gone unseen. Callers who ask before a snapshot has begun share it. */
	readonly snapshot: (withOthers?: boolean) => Promise<string[]>;
	/** Notes that a command begins, and returns the function that ends it with a snapshot. */
	readonly startCommand: (command: Omit<RunningCommand, "call">) => () => Promise<string[]>;
	/** Reads what git cannot tell later of the files that a command names, once it has been noted to begin. */
	readonly prepareFor: (command: string, cwd: string) => Promise<void>;
	/** Saves these files as they are now, without a snapshot where that will do. */
	readonly learn: (paths: readonly string[], limit?: number) => Promise<void>;
	/** Saves the files, and resolves to the function that credits `run` with what has happened to them since. */
	readonly startEdit: (run: string | undefined, paths: readonly string[], limit?: number) => Promise<EndEdit>;
	/** The same for hooks, which name no file, so that what they seem to have done may be someone else's. */
	readonly startHooks: (run: string, paths: readonly string[]) => Promise<EndEdit>;
	/** Ends the calls that a crash cut off. */
	readonly endCutOff: () => Promise<void>;
}

const JOURNAL = "journal.jsonl";

/** `past` are the events of a process that has died. */
export function createWatcher(needs: WatcherNeeds, subject: Subject, past: readonly WatchingEvent[] = []): Watcher {
	const { folder, blobs } = needs;
	const { root } = subject;
	const { state, dispatch } = createStateStore(watchingOf(subject, past), reduceWatching);
	const modes = createModes(join(folder, "modes.jsonl"), state);
	const inTurn = createQueue();
	const isPiFile = (path: string): boolean => needs.isPiFile(root, path);
	let waiting: Promise<string[]> | undefined;

	function send(event: WatchingEvent): void {
		appendEntry(join(folder, JOURNAL), event);
		dispatch(event);
	}

	attempt(() => mkdirSync(folder, { recursive: true, mode: 0o700 }));
	send({ type: "subject", subject });

	async function askGit(baseline: Baseline, asked = readStatus(root, baseline.gitDir)): Promise<GitStatus> {
		try {
			return await asked;
		} catch (error) {
			const isMended = await dropLostHead(root, baseline);
			send({ type: "gitFailed", failure: isMended ? undefined : errorText(error) });
			if (isMended) return readStatus(root, baseline.gitDir);
			throw error;
		}
	}

	async function find(): Promise<Found> {
		// A repository that git will not read, such as another owner's, is watched like a plain folder.
		const isDue = mayGetBaseline(state()) && isRepository(root);
		const made = isDue ? await createBaseline(root, join(folder, "git")).catch(() => undefined) : undefined;
		if (made) send({ type: "subject", subject: { root, baseline: made.baseline } });
		const { baseline } = state().subject;
		if (!baseline) return modes.renew().then(() => walk(root, isPiFile));
		if (state().failure) throw new Error(state().failure);
		const touched = needsTouchedFiles(state()) ? watchForTouches(root, baseline.gitDir) : undefined;
		const [status, ofPrivateMode] = await Promise.all([askGit(baseline, made?.status), modes.renew()]);
		const changed = [...status.changed, ...(await modes.changedAmong((await touched?.()) ?? []))];
		return foundByGit({ ...status, changed }, baseline, ofPrivateMode, (name) => resolve(root, name));
	}

	async function takeSnapshot(withOthers: boolean): Promise<string[]> {
		waiting = undefined;
		const at = Date.now();
		dispatch({ type: "snapshotBegan" });
		const [listed, refs] = await Promise.all([
			find()
				.then((found) => completeListing(found, state().passedOver ?? [], isPiFile))
				.catch((error) => failedListing(errorText(error), state().passedOver)),
			readRefs(root).catch(errorText),
		]);
		const { listing, files, room } = await readChanges(state(), listed, blobs, modes);
		const taken = {
			at,
			listing,
			refs,
			files: files.filter(({ path }) => !isPiFile(path)),
			withOthers: withOthers || needs.userRanSince(state().lastSnapshotAt),
		};
		send(seenIn(taken, subject));
		dispatch({ type: "snapshotEnded", beganAt: at, at: Date.now(), room });
		return caveatsOf(taken);
	}

	function snapshot(withOthers = false): Promise<string[]> {
		waiting ??= inTurn(() => takeSnapshot(withOthers)).catch((error) => [CAVEATS.failed(errorText(error))]);
		return waiting;
	}

	function startCommand(command: Omit<RunningCommand, "call">): () => Promise<string[]> {
		const call = state().lastCall + 1;
		send({ type: "commandStarted", command: { ...command, call } });
		return () => snapshot().finally(() => send({ type: "commandEnded", call }));
	}

	async function sight(paths: readonly string[], limit?: number): Promise<{ at: number; files: Sighting[] }> {
		const files: Sighting[] = [];
		await inSlices(paths, async (path) =>
			files.push({ path, now: await blobs.save(path, limit, state().known.get(path)) }),
		);
		return { at: Date.now(), files };
	}

	async function learnAnd<Next>(paths: readonly string[], limit: number | undefined, next: () => Next): Promise<Next> {
		if (needsSnapshotToLearn(state(), paths)) await snapshot();
		return inTurn(async () => {
			send({ type: "seen", ...(await sight(paths, limit)) });
			return next();
		});
	}

	const startEdit = (
		run: string | undefined,
		paths: readonly string[],
		limit?: number,
		withOthers?: true,
	): Promise<EndEdit> =>
		learnAnd(paths, limit, () => {
			const call = state().lastCall + 1;
			send({ type: "editStarted", call, run, paths });
			return () => inTurn(async () => send({ type: "editEnded", call, withOthers, ...(await sight(paths, limit)) }));
		});

	async function prepareFor(command: string, cwd: string): Promise<void> {
		if (!subject.original) await modes.readFolders();
		if (!needsModes(state())) return;
		const spelt = namesIn(command).flatMap((name) => attempt(() => expandPath(name, cwd)) ?? []);
		const named = spelt.filter(existsSync).map((path) => realPath(path));
		await modes.readBefore(command, named);
		const files = named
			.filter((path) => inspect(path) && !isPiFile(path))
			.map((path) => ({ path, size: sizeOf(path) }));
		if (namedToSave(state(), files).length > 0)
			await inTurn(async () => send({ type: "seen", ...(await sight(namedToSave(state(), files))) }));
	}

	async function endCutOff(): Promise<void> {
		const { edits, commands } = state();
		for (const { call, paths } of edits) send({ type: "editEnded", call, withOthers: true, ...(await sight(paths)) });
		if (commands.length > 0) await snapshot(true);
	}

	return {
		subject: () => state().subject,
		state,
		send,
		snapshot,
		startCommand,
		prepareFor,
		learn: (paths, limit) => learnAnd(paths, limit, () => {}),
		startEdit,
		startHooks: (run, paths) => startEdit(run, paths, undefined, true),
		endCutOff,
	};
}

/** The watcher that a process which has died kept in `needs.folder`. */
export function reviveWatcher(needs: WatcherNeeds): Watcher | undefined {
	const events = readEntries<WatchingEvent>(join(needs.folder, JOURNAL));
	const subject = events.findLast((event) => event.type === "subject")?.subject;
	return subject && createWatcher(needs, subject, events);
}
