import type { Agent } from "../agents/agent.ts";
import type { OtherExtension } from "../gate/other-extensions.ts";
import { sharedLength } from "../text.ts";
import type { Tool } from "../tools/tool.ts";
import type { PathRules, Places } from "../workers/calls/places.ts";
import { HIDING_EVENTS } from "../workers/hooks/shared-events.ts";

/** The arguments of a search through files' lines, with the host's defaults filled in. */
export interface Search {
	readonly pattern: string;
	readonly glob?: string;
	readonly ignoreCase?: boolean;
	readonly literal?: boolean;
	readonly context: number;
	readonly limit: number;
}

export interface FoundLine {
	readonly file: string;
	readonly number: number;
	readonly text: string;
	readonly isMatch: boolean;
}

/** A run of a file's lines as `read` gave them, and as the hooks let the model see them. */
export interface Page {
	readonly first: number;
	readonly last: number;
	/** Undefined where no hook changed anything. */
	readonly shown?: readonly string[];
}

/** What came of reading a file from some line on. */
export interface PageRead {
	readonly first: number;
	/** The text as the model would get it. */
	readonly shown: string;
	/** The host's own reader got the call as it was asked, and no hook changed its result. */
	readonly isUntouched: boolean;
	/** How many lines the reader gave, where it says that it left the rest out. */
	readonly linesGiven?: number;
}

/** A reader may cut a longer text without saying where, and end it with a notice. */
const UNCUT_LINES = 100;
const NOTICE_LINES = 4;
const PLAIN_WORDS = /^[\w =:|-]+$/;

export function pageOf({ first, shown, isUntouched, linesGiven }: PageRead): Page {
	// The line was too long for the reader, so no hook has seen it.
	if (linesGiven === 0) return { first, last: first, shown: [] };
	const last = first + (linesGiven ?? Infinity) - 1;
	if (isUntouched) return { first, last };
	const lines = shown.split("\n").map((line) => line.replace(/\r$/, ""));
	const mayBeCut = linesGiven === undefined && lines.length > UNCUT_LINES;
	return { first, last: mayBeCut ? first + lines.length - NOTICE_LINES - 1 : last, shown: lines };
}

/** Whether a pattern of plain words matches this start of a line, and so matches the line whatever follows. */
function matchesStart({ pattern, literal, ignoreCase }: Search, start: string): boolean {
	if (!literal && !PLAIN_WORDS.test(pattern)) return false;
	const compared = (text: string): string => (ignoreCase ? text.toLowerCase() : text);
	const words = literal ? [pattern] : pattern.split("|");
	return words.some((word) => compared(start).includes(compared(word)));
}

/**
 * A found line as `read` would show it, or undefined where it would not. A line that a hook has changed counts as a
 * match only by the part before the change: that the rest matched would tell what it holds.
 */
export function asShown(line: FoundLine, { first, shown }: Page, search: Search): FoundLine | undefined {
	if (!shown) return line;
	const counterpart = shown[line.number - first];
	if (counterpart === line.text) return line;
	// A hook may number the lines, or put a note above them.
	const isWhole = line.text.trim() !== "" && (counterpart?.endsWith(line.text) || shown.includes(line.text));
	if (isWhole) return line;
	if (counterpart === undefined) return undefined;
	const start = line.text.slice(0, sharedLength(line.text, counterpart));
	const isMatch = line.isMatch && start !== "" && matchesStart(search, start);
	return { ...line, text: counterpart, isMatch };
}

/** The lines to print: the first matches, with the context around them. `found` is in order. */
export function linesToPrint(
	found: readonly FoundLine[],
	{ limit, context }: Search,
): { lines: FoundLine[]; hasMore: boolean } {
	const matches = found.filter(({ isMatch }) => isMatch);
	const printed = matches.slice(0, limit);
	const lines: FoundLine[] = [];
	let passed = 0;
	for (const line of found) {
		const isMatch = line === printed[passed];
		const isNear = (match: FoundLine | undefined): boolean =>
			match?.file === line.file && Math.abs(match.number - line.number) <= context;
		if (isNear(printed[passed - 1]) || isNear(printed[passed])) lines.push({ ...line, isMatch });
		if (isMatch) passed++;
	}
	return { lines, hasMore: matches.length > limit };
}

/** So many files are put to the hooks at once. A guard's one question is about the first such group that it asks in. */
const FILES_AT_ONCE = 200;

export function* inGroups(files: readonly string[]): Generator<readonly string[]> {
	for (let start = 0; start < files.length; start += FILES_AT_ONCE) yield files.slice(start, start + FILES_AT_ONCE);
}

/** Whether so many matches settle the output: those that fit, those in the last one's context, and proof of more. */
export const isEnough = (matches: number, { limit, context }: Search): boolean => matches > limit + context;

/** A guard may know a file by its name in the project, by what a link leads to, or by the full path that was asked. */
export function spellingsOf(
	path: string,
	{ home, wasRooted }: { readonly home: string; readonly wasRooted: boolean },
	{ projectPath }: Pick<Places, "projectPath">,
	{ real, relative, isWithin }: PathRules,
): string[] {
	// A name that begins with "~" must not come to mean the user's folder.
	const from = (base: string, full: string): string =>
		isWithin(base, full) ? relative(base, full).replace(/^~/, "./~") : full;
	const named = projectPath(path);
	const spellings = [from(home, named), from(real(home), projectPath(real(path)))];
	return [...new Set(wasRooted ? [...spellings, named] : spellings)];
}

/** Whether a search could show what `read` would not. Only the agent's own rules can hide a file's name. */
export function mayRevealTooMuch(
	search: Tool,
	agent: Agent,
	tools: readonly Tool[],
	sharedExtensions: readonly OtherExtension[],
): boolean {
	if (agent.rules !== undefined) return true;
	if (search.name !== "grep") return false;
	const isReadReplaced = tools.some(({ name, builtin }) => name === "read" && !builtin);
	const usersEvents = sharedExtensions.flatMap(({ builtin, events }) => (builtin ? [] : events));
	return isReadReplaced || usersEvents.some((event) => HIDING_EVENTS.includes(event));
}
