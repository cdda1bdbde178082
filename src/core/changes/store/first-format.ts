import * as t from "io-ts/lib/index.js";
import type { FileStep } from "../file-step.ts";
import { ABSENT, unsaved, type Version } from "../version.ts";

const FirstFormatFile = t.intersection([
	t.type({ path: t.string, name: t.string, before: t.string, after: t.string, author: t.string }),
	t.partial({ movedIn: t.boolean }),
]);
type FirstFormatFile = t.TypeOf<typeof FirstFormatFile>;

/** The first format was a folder for each run: this as changes.json, and the files under a/ and b/. */
export const FirstFormat = t.type({ version: t.literal(1), files: t.array(FirstFormatFile) });

export const isFirstFormatKey = (key: string): boolean => /^\d+-\d+-[\da-f-]{36}$/.test(key);

/** Where the first format kept a file's copies. */
export const firstFormatName = (name: string): string =>
	name
		.split(/[\\/]/)
		.map((part) => (part === ".." ? "__" : part))
		.join("/");

/** `modes` are those of the copies, which were stored with their file's mode. */
export function migratedStep(file: FirstFormatFile, modes: readonly [number, number], at: number): FileStep {
	const version = (id: string, mode: number): Version => {
		const [kind, hash] = id.split(":");
		if (kind === "file" || kind === "exec") return { id: `file:${hash}`, mode };
		if (kind === "link") return { id, mode: 0 };
		return id === ABSENT.id ? ABSENT : unsaved(id);
	};
	const author = file.author === "edit" || file.author === "command" ? file.author : "unknown";
	const doubtful = author === "unknown" || file.movedIn;
	return {
		path: file.path,
		before: version(file.before, modes[0]),
		after: version(file.after, modes[1]),
		author,
		at,
		doubtful,
	};
}

/** The first format did not store the conversation's folder, but each name is relative to it or to a folder above it. */
export function firstFormatFolder(files: readonly FirstFormatFile[]): string | undefined {
	const folders = files.map(({ path, name }) => path.slice(0, -name.replace(/^(\.\.[\\/])+/, "").length - 1));
	return folders.toSorted((a, b) => b.length - a.length)[0];
}
