import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { mkdir, rename, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import {
	CHECKPOINT_VERSION,
	type Checkpoint,
	hashesOf,
	isFirstFormatKey,
	StoredCheckpoint,
	withoutCopies,
} from "../../../core/changes/store/checkpoint.ts";
import { isPruningDue, overBudget, type StoredSize } from "../../../core/changes/store/retention.ts";
import { attempt } from "../../attempt.ts";
import { inSlices } from "../../event-loop.ts";
import { type Blobs, linkOrCopy } from "../watch/blobs.ts";
import { loadFirstFormat } from "./first-format.ts";
import { type Folders, namesIn, remove } from "./folders.ts";
import { readManifest } from "./manifest.ts";

/** An empty file in a checkpoint's folder. `forked` is on an undo that was made for a fork. */
export type Mark = "held" | "finished" | "redone" | "forked";

/** A key is a conversation's folder and a checkpoint's name. Those that can reject do so with a message for the user. */
export interface Checkpoints {
	readonly keyOf: (name: string) => string;
	/** Resolves to its key. A checkpoint of that name is replaced. */
	readonly save: (name: string, checkpoint: Checkpoint, blobs: Blobs, mark?: Mark) => Promise<string>;
	/** Reads a checkpoint, and leaves its copies where they are. */
	readonly read: (key: string) => Promise<Checkpoint>;
	/** Reads a checkpoint and puts its copies into `blobs`. */
	readonly load: (key: string, blobs: Blobs) => Promise<Checkpoint>;
	readonly exists: (key: string) => boolean;
	readonly has: (key: string, mark: Mark) => boolean;
	readonly mark: (key: string, mark: Mark) => void;
	readonly unmark: (key: string, mark: Mark) => void;
	readonly remove: (key: string) => Promise<void>;
	readonly keysIn: (conversation: string) => string[];
	readonly sizes: () => Promise<(StoredSize & { key: string })[]>;
	readonly prune: () => Promise<void>;
}

const MANIFEST = "checkpoint.json";
const SIZE = "size";
const BLOCK_BYTES = 4096;

/** A folder for each checkpoint, with its manifest and a copy of each version under its hash. */
export function createCheckpoints(folders: Folders): Checkpoints {
	const keyOf = (name: string): string => `${folders.name}/${name}`;
	const folderOf = (key: string): string =>
		join(folders.conversations, basename(dirname(key)), "checkpoints", basename(key));
	const has = (key: string, mark: Mark): boolean => existsSync(join(folderOf(key), mark));
	const keysIn = (conversation: string): string[] =>
		namesIn(join(folders.conversations, conversation, "checkpoints")).map((name) => `${conversation}/${name}`);
	let unpruned = { bytes: 0, checkpoints: 0 };

	async function save(name: string, checkpoint: Checkpoint, blobs: Blobs, mark?: Mark): Promise<string> {
		folders.own();
		const folder = folderOf(keyOf(name));
		await mkdir(folder, { recursive: true, mode: 0o700 });
		if (mark) await writeFile(join(folder, mark), "");
		const manifest = JSON.stringify({ version: CHECKPOINT_VERSION, ...checkpoint });
		let bytes = manifest.length;
		await inSlices(hashesOf(checkpoint.steps), (hash) => {
			linkOrCopy(blobs.pathOf({ id: `file:${hash}`, mode: 0 }), join(folder, hash));
			bytes += Math.max(BLOCK_BYTES, statSync(join(folder, hash)).size);
		});
		await writeFile(join(folder, SIZE), String(bytes));
		// The manifest comes last and whole, so a checkpoint that can be read is complete.
		await writeFile(join(folder, `${MANIFEST}.new`), manifest);
		await rename(join(folder, `${MANIFEST}.new`), join(folder, MANIFEST));
		unpruned = { bytes: unpruned.bytes + bytes, checkpoints: unpruned.checkpoints + 1 };
		if (isPruningDue(unpruned.bytes, unpruned.checkpoints)) await prune();
		return keyOf(name);
	}

	const read = (key: string): Promise<Checkpoint> => readManifest(join(folderOf(key), MANIFEST), StoredCheckpoint);

	async function load(key: string, blobs: Blobs): Promise<Checkpoint> {
		if (isFirstFormatKey(key)) return loadFirstFormat(join(folders.firstFormat, key), blobs);
		const checkpoint = await read(key);
		const lost = new Set<string>();
		await inSlices(hashesOf(checkpoint.steps), async (hash) => {
			if (!(await blobs.adopt(join(folderOf(key), hash), hash))) lost.add(hash);
		});
		return { ...checkpoint, steps: withoutCopies(checkpoint.steps, lost) };
	}

	async function sizes(): ReturnType<Checkpoints["sizes"]> {
		const found: (StoredSize & { key: string })[] = [];
		await inSlices(namesIn(folders.conversations).flatMap(keysIn), (key) => {
			const file = join(folderOf(key), SIZE);
			const size = attempt(() => ({ bytes: Number(readFileSync(file, "utf8")) || 0, savedAt: statSync(file).mtimeMs }));
			if (size) found.push({ key, ...size, held: has(key, "held") });
		});
		return found;
	}

	async function removeCheckpoint(key: string): Promise<void> {
		attempt(() => rmSync(join(folderOf(key), MANIFEST)));
		await remove(folderOf(key));
	}

	async function prune(): Promise<void> {
		unpruned = { bytes: 0, checkpoints: 0 };
		await inSlices(overBudget(await sizes()), ({ key }) => removeCheckpoint(key));
	}

	return {
		keyOf,
		save,
		read,
		load,
		exists: (key) => existsSync(join(folderOf(key), MANIFEST)),
		has,
		mark: (key, mark) => writeFileSync(join(folderOf(key), mark), ""),
		unmark: (key, mark) => rmSync(join(folderOf(key), mark), { force: true }),
		remove: removeCheckpoint,
		keysIn,
		sizes,
		prune,
	};
}
