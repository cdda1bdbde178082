import { foldersAbove, isWithin, lastName } from "../real-paths.ts";

const MAX_NAMES = 1000;

/** A word with a pattern or a variable in it stands for the folder that it starts in. */
function placeOf(word: string): string {
	const open = word.search(/[*?[{$]/);
	return open < 0 ? word : word.slice(0, word.lastIndexOf("/", open) + 1) || ".";
}

/** The words of a command that may be paths, from the folder where it starts. This is a guess, and parses no shell. */
export function namesIn(command: string): string[] {
	const names = new Set<string>();
	let folder = "";
	const fromStart = (name: string): string => (/^[/~]/.test(name) ? name : folder + name);
	for (const [, cd, spelt = ""] of command.matchAll(/(\bcd +)?("[^"]*"|'[^']*'|(?:\\ |[^\s"'`;|&<>()=,])+)/g)) {
		const word = spelt.replace(/^["']|["']$/g, "").replaceAll("\\ ", " ");
		if (cd) folder = `${fromStart(word)}/`;
		// What is quoted may be one name, or a command of its own.
		else for (const part of [word, ...word.split(/[\s"'`;|&<>()=,]/)]) if (part) names.add(fromStart(placeOf(part)));
	}
	return [...names].slice(0, MAX_NAMES);
}

const withSlashes = (path: string): string => path.replaceAll("\\", "/");

function resolved(name: string, cwd: string): string {
	const parts: string[] = [];
	for (const part of (/^(\/|[a-z]:\/)/i.test(name) ? name : `${cwd}/${name}`).split("/")) {
		if (part === "..") parts.pop();
		else if (part !== "." && (part !== "" || parts.length === 0)) parts.push(part);
	}
	return parts.join("/");
}

/** How a command names a file, from the weakest sign that it changed the file to the surest. */
export const NAMED = { not: 0, byLastName: 1, byFolder: 2, exactly: 3 } as const;

/** Gives the function that says how a command, which starts in `cwd`, names a file. */
export function namingOf(command: string, cwd = ""): (path: string) => number {
	const names = namesIn(command).map(withSlashes);
	const start = withSlashes(cwd);
	const places = new Set(names.map((name) => resolved(name, start)));
	// A word without a slash may be anything, as "test" is in "npm test", and every command is near its own folder.
	const withSlash = names.filter((name) => name.includes("/")).map((name) => resolved(name, start));
	const folders = new Set(withSlash.filter((folder) => !isWithin(folder, start)));
	const words = new Set(names);
	return (file) => {
		const path = withSlashes(file);
		if (places.has(path)) return NAMED.exactly;
		if (foldersAbove(path).some((folder) => folders.has(folder))) return NAMED.byFolder;
		return words.has(lastName(path)) ? NAMED.byLastName : NAMED.not;
	};
}
