import { formatPath } from "../changes/receipt-lines.ts";
import { count, literalPattern } from "../text.ts";

/** A dialog that a guard opens about one file of a search. */
export interface GuardQuestion {
	readonly extension: string;
	readonly kind: string;
	/** Its title, and any choices. */
	readonly words: readonly string[];
	/** Every way in which the guard may name the file. The first is the one that the user is shown. */
	readonly names: readonly [string, ...string[]];
}

/** How long the first question waits for the files that nobody asks about to be done. */
export const GATHER_MS = 50;

/** The same for questions that differ only in the file. */
function formOf({ extension, kind, words, names }: GuardQuestion): string {
	const longestFirst = names.toSorted((a, b) => b.length - a.length);
	const pattern = longestFirst.map(literalPattern).join("|");
	// A short name, such as "a", is also a part of many words.
	const mention = new RegExp(`(?<![\\p{L}\\p{N}])(?:${pattern})(?![\\p{L}\\p{N}])`, "gu");
	return JSON.stringify([extension, kind, words.map((text) => text.replace(mention, ""))]);
}

/** An answer holds for the files that the dialog named, and only where the same guard asks the same thing. */
export const isAnsweredBy = (asked: GuardQuestion, files: readonly string[], question: GuardQuestion): boolean =>
	files.includes(question.names[0]) && formOf(asked) === formOf(question);

/** The title of the one dialog that stands for a guard's questions about all of these files. */
export function pooledTitle(title: string, files: readonly string[]): string {
	if (files.length < 2) return title;
	const names = files.map((file) => formatPath(file, 100)).join(", ");
	return `${title}\nOne search: your answer holds for ${count(files.length, "file")}: ${names}`;
}

/** Only the user is told: the worker must not learn that a file matched. */
export const unaskedNotice = (run: string, files: number): string =>
	`A search of run ${run} asks only once, so a guard's other questions, about ${count(files, "file")}, were declined.`;

/** The files that one dialog is about. A guard's own component cannot name others, and an edited text is about one. */
export function filesToAskAbout({ kind, names: [file] }: GuardQuestion, undecided: Iterable<string>): string[] {
	return kind === "custom" || kind === "editor" ? [file] : [...new Set([file, ...undecided])];
}

/** Where the files of a search stand with its one question. */
export interface Asking {
	/** The files whose first read is under way. */
	readonly undecided: readonly string[];
	/** The files about which a question was declined without being shown. */
	readonly unasked: readonly string[];
}

export interface AskingEvent {
	readonly type: "probing" | "probed" | "declined";
	readonly file: string;
}

export const NOTHING_ASKED: Asking = { undecided: [], unasked: [] };

export function reduceAsking(asking: Asking, event: AskingEvent): Asking {
	const { undecided, unasked } = asking;
	switch (event.type) {
		case "probing":
			return { ...asking, undecided: [...undecided, event.file] };
		case "probed":
			return { ...asking, undecided: undecided.filter((file) => file !== event.file) };
		case "declined":
			return unasked.includes(event.file) ? asking : { ...asking, unasked: [...unasked, event.file] };
	}
}
