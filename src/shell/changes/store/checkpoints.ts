import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import {
	type Checkpoint,
	hashesOf,
	keyIn,
	manifestOf,
	StoredCheckpoint,
	withoutCopies,
} from "../../../core/changes/store/checkpoint.ts";
import { isFirstFormatKey } from "../../../core/changes/store/first-format.ts";
import { manifestIn } from "../../../core/changes/store/formats.ts";
import { type Listed, MARKS, type Mark } from "../../../core/changes/store/names.ts";
import {
	ALL_PRUNED,
	isPruningDue,
	overBudget,
	reduceUnpruned,
	type StoredSize,
	storedBytes,
} from "../../../core/changes/store/retention.ts";
import { attempt } from "../../attempt.ts";
import { inSlices } from "../../event-loop.ts";
import { createStateStore } from "../../store.ts";
import { type Blobs, linkOrCopy } from "../watch/blobs.ts";
import { type Folders, namesIn, remove, textIn } from "./folders.ts";
import { loadFirstFormat } from "./load-first-format.ts";

type Sized = StoredSize & { readonly key: string };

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
	readonly mark: (key: string, mark: Mark, note?: string) => void;
	readonly noteOn: (key: string, mark: Mark) => string;
	readonly unmark: (key: string, mark: Mark) => void;
	readonly remove: (key: string) => Promise<void>;
	readonly list: (conversation: string | undefined, kind: "held" | "undo") => Listed[];
	readonly sizes: () => Promise<Sized[]>;
	readonly prune: () => Promise<void>;
}

const MANIFEST = "checkpoint.json";
const SIZE = "size";

/** A folder for each checkpoint, with its manifest and a copy of each version under its hash. */
export function createCheckpoints(folders: Folders): Checkpoints {
	const keyOf = (name: string): string => keyIn(folders.name, name);
	const folderOf = (key: string): string =>
		join(folders.conversations, basename(dirname(key)), "checkpoints", basename(key));
	const has = (key: string, mark: Mark): boolean => existsSync(join(folderOf(key), mark));
	const exists = (key: string): boolean => existsSync(join(folderOf(key), MANIFEST));
	const keysIn = (conversation: string): string[] =>
		namesIn(join(folders.conversations, conversation, "checkpoints")).map((name) => keyIn(conversation, name));
	const unpruned = createStateStore(ALL_PRUNED, reduceUnpruned);

	function list(conversation: string | undefined, kind: string): Listed[] {
		const keys = conversation ? keysIn(conversation).filter((key) => basename(key).startsWith(kind)) : [];
		return keys.filter(exists).map((key) => ({ key, marks: MARKS.filter((mark) => has(key, mark)) }));
	}

	async function save(name: string, checkpoint: Checkpoint, blobs: Blobs, mark?: Mark): Promise<string> {
		folders.own();
		const folder = folderOf(keyOf(name));
		await mkdir(folder, { recursive: true, mode: 0o700 });
		if (mark) await writeFile(join(folder, mark), "");
		const manifest = manifestOf(checkpoint);
		const copySizes: number[] = [];
		await inSlices(hashesOf(checkpoint.steps), (hash) => {
			linkOrCopy(blobs.pathOf({ id: `file:${hash}`, mode: 0 }), join(folder, hash));
			copySizes.push(statSync(join(folder, hash)).size);
		});
		const bytes = storedBytes(manifest, copySizes);
		await writeFile(join(folder, SIZE), String(bytes));
		// The manifest comes last and whole, so a checkpoint that can be read is complete.
		await writeFile(join(folder, `${MANIFEST}.new`), manifest);
		await rename(join(folder, `${MANIFEST}.new`), join(folder, MANIFEST));
		unpruned.dispatch({ type: "saved", bytes });
		if (isPruningDue(unpruned.state().bytes, unpruned.state().checkpoints)) await prune();
		return keyOf(name);
	}

	async function read(key: string): Promise<Checkpoint> {
		const text = await readFile(join(folderOf(key), MANIFEST), "utf8").catch(() => undefined);
		return manifestIn(folderOf(key), text, StoredCheckpoint);
	}

	async function load(key: string, blobs: Blobs): Promise<Checkpoint> {
		if (isFirstFormatKey(key)) return loadFirstFormat(join(folders.firstFormat, key), blobs);
		const checkpoint = await read(key);
		const lost = new Set<string>();
		await inSlices(hashesOf(checkpoint.steps), async (hash) => {
			if (!(await blobs.adopt(join(folderOf(key), hash), hash))) lost.add(hash);
		});
		return { ...checkpoint, steps: withoutCopies(checkpoint.steps, lost) };
	}

	async function sizes(): Promise<Sized[]> {
		const found: Sized[] = [];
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
		unpruned.dispatch({ type: "pruned" });
		await inSlices(overBudget(await sizes()), ({ key }) => removeCheckpoint(key));
	}

	return {
		keyOf,
		save,
		read,
		load,
		exists,
		has,
		mark: (key, mark, note = "") => writeFileSync(join(folderOf(key), mark), note),
		noteOn: (key, mark) => textIn(join(folderOf(key), mark)),
		unmark: (key, mark) => rmSync(join(folderOf(key), mark), { force: true }),
		remove: removeCheckpoint,
		list,
		sizes,
		prune,
	};
}
