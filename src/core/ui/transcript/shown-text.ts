import { count, plain } from "../../text.ts";
import type { Output } from "./blocks.ts";

/** Values that are nested deeper than this are left out. */
const MAX_DEPTH = 8;
/** What each value costs besides its text, so that a million empty ones use up the room too. */
const VALUE_COST = 16;
/** Short strings, such as a path after a huge file, are kept whole even when the room is used up. */
const MIN_STRING = 400;
const MIN_ITEMS = 20;

/** The text in pieces of at most `size` characters, which end at a line break where there is one. */
export function pieces(text: string, size: number): string[] {
	const found: string[] = [];
	let rest = text;
	while (rest.length > size) {
		const head = rest.slice(0, size);
		const endsInsideCharacter = /[\ud800-\udbff]/.test(head.charAt(size - 1));
		const afterBreak = head.lastIndexOf("\n") + 1;
		const end = afterBreak > 0 ? afterBreak : size - Number(endsInsideCharacter);
		found.push(rest.slice(0, end));
		rest = rest.slice(end);
	}
	return [...found, rest];
}

/** Text that is safe and cheap to draw. Beyond `most` characters, its middle is left out. */
export function shownText(text: string, most: number): string {
	if (text.length <= most) return plain(text);
	const half = Math.floor(most / 2);
	const gap = `[${count(text.length - 2 * half, "character")} not shown]`;
	return [plain(text.slice(0, half)), gap, plain(text.slice(text.length - half))].join("\n").toWellFormed();
}

/** A copy of a call's arguments or result that is safe and cheap to draw, with about `most` characters in all. */
export function shownValue(value: unknown, most: number): unknown {
	let room = most;

	function copyItems<Item, Copy>(items: Iterable<Item>, copyItem: (item: Item) => Copy): Copy[] {
		const copies: Copy[] = [];
		for (const item of items) {
			const isFull = room <= 0 && copies.length >= MIN_ITEMS;
			if (isFull || room < -most) break;
			copies.push(copyItem(item));
		}
		return copies;
	}

	function copyText(text: string): string {
		const shown = shownText(text, Math.max(room, MIN_STRING));
		room -= shown.length;
		return shown;
	}

	function copy(original: unknown, depth: number): unknown {
		room -= VALUE_COST;
		if (typeof original === "string") return copyText(original);
		if (typeof original !== "object" || original === null) return original;
		if (depth === MAX_DEPTH) return undefined;
		if (Array.isArray(original)) return copyItems(original, (item) => copy(item, depth + 1));
		return Object.fromEntries(
			copyItems(Object.entries(original), ([key, item]) => [copyText(key), copy(item, depth + 1)]),
		);
	}

	return copy(value, 0);
}

export type ShownOutput = Output & { content: { type: string }[]; isError: boolean };

/** What a tool returned, safe and cheap to draw. */
export function shownOutput({ content, details, isError = false, durationMs }: Output, size: number): ShownOutput {
	// An image keeps only its type, for pi to name.
	const parts = content.map((part) => (part.type === "image" ? { ...part, data: undefined } : part));
	return {
		content: shownValue(parts, size) as { type: string }[],
		details: shownValue(details, size),
		isError,
		durationMs,
	};
}

/** pi marks its messages as places to jump between. A worker's are not the conversation's. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what gets removed
const PROMPT_MARKS = /\x1b\]133;[ABC]\x07/g;

export const withoutMarks = (rows: readonly string[]): string[] => rows.map((row) => row.replace(PROMPT_MARKS, ""));
