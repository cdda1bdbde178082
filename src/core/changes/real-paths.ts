const isSeparator = (character: string | undefined): boolean => character === "/" || character === "\\";

/** Whether the path is the folder or lies in it. Both are absolute, and spelt as on disk. */
export const isWithin = (folder: string, path: string): boolean =>
	path.startsWith(folder) &&
	(path.length === folder.length || isSeparator(path[folder.length]) || isSeparator(folder.at(-1)));

/** The same place under another top folder. A path outside `from` stays as it is. */
export const moved = (path: string, from: string, to: string): string =>
	isWithin(from, path) ? to + path.slice(from.length) : path;

export const lastName = (path: string): string => path.split(/[\\/]/).at(-1) as string;

/** The folders that a path lies in, from the top down. */
export const foldersAbove = (path: string): string[] =>
	[...path.matchAll(/(?<=.)[\\/]/gs)].map(({ index }) => path.slice(0, index));

export const isWithinAny = (places: ReadonlySet<string>, path: string): boolean =>
	places.size > 0 && (places.has(path) || foldersAbove(path).some((folder) => places.has(folder)));

const NAME_CHARACTER = /[\p{L}\p{N}_.-]/u;

/** Whether a command has the file's name in it, as a word of its own. */
export function mentions(command: string, path: string): boolean {
	const pieces = command.split(lastName(path));
	return pieces
		.slice(1)
		.some((after, index) => !NAME_CHARACTER.test(`${pieces[index]?.at(-1) ?? ""}${after[0] ?? ""}`));
}

/** A file's name as a path that stays inside a folder, also for one above the project or on another drive. */
export const containedName = (name: string): string =>
	name
		.replace(/^([a-z]):(?=[\\/])/i, "$1")
		.split(/[\\/]/)
		.flatMap((part) => (part === ".." ? "__" : part || []))
		.join("/");

/** A Git Bash, Cygwin or WSL path such as `/c/code` as Windows names it. */
export function asWindowsPath(path: string): string {
	const [, drive, rest = ""] = /^\/(?:mnt\/|cygdrive\/)?([a-z])(?:\/([^\\]*))?$/i.exec(path) ?? [];
	return drive ? `${drive.toUpperCase()}:\\${rest.replaceAll("/", "\\")}` : path;
}

export const withOtherCase = (name: string): string =>
	name === name.toLowerCase() ? name.toUpperCase() : name.toLowerCase();

/** The same for the spellings that pi's read and edit try when a name is missing. */
export const plainSpelling = (path: string): string =>
	path
		.normalize()
		.replace(/\p{Zs}/gu, " ")
		.replaceAll("’", "'");
