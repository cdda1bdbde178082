import { once } from "./caches.ts";

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what gets removed
const ESCAPE_SEQUENCE = /(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b[\]P_^X][^\x07\x1b\n]*(?:\x07|\x1b\\)?|\x1b[ -/]*[0-~]/g;
const CONTROL_CHARACTER = /[^\P{Cc}\n]|[\u2028-\u202e\u2066-\u2069]/gu;
// Invisible characters do not disguise a frame: a model overlooks them, and pi drops lone surrogates from requests.
const disguised = (names: readonly string[]): string => names.map((name) => [...name].join("\\p{C}*?")).join("|");
const RESULT_FRAMES = disguised(["answer", "receipt", "orchestrator"]);
// These must end where the name does, so that pasted code keeps its <TaskList> and <background-image>.
const BRIEF_FRAMES = `(?:${disguised(["background", "task", "user_message", "quoted"])})(?![\\w.:-])`;
// The stars are lazy, because a greedy one overflows the stack on a long run of blanks.
const FRAME_START = `[<＜](?=[\\s\\p{C}/]*?(?:${RESULT_FRAMES}|${BRIEF_FRAMES}))`;
/** Making this large pattern takes milliseconds, so it waits until a text needs it. */
const frameStart = once(() => new RegExp(FRAME_START, "giu"));
const BEYOND_ASCII = /[\u0080-\uffff]/;
const encoder = new TextEncoder();

/** Text that a terminal shows and does not act on. */
export const plain = (text: string): string =>
	text.replace(ESCAPE_SEQUENCE, "").replaceAll("\t", "  ").replace(CONTROL_CHARACTER, "");

/** Most text is ASCII, which need not be copied to be measured. */
export const byteLength = (text: string): number =>
	BEYOND_ASCII.test(text) ? encoder.encode(text).length : text.length;

/** At most `bytes` of UTF-8, the ellipsis included, never ending inside a character. */
export function clip(text: string, bytes: number): string {
	if (text.length <= bytes && byteLength(text) <= bytes) return text;
	return bytes < 3 ? "" : `${text.slice(0, encoder.encodeInto(text, new Uint8Array(bytes - 3)).read)}…`;
}

/** The end of a text, in at most `length` characters and an ellipsis. */
export const tail = (text: string, length: number): string =>
	text.length <= length ? text : `…${text.slice(-length).toWellFormed()}`;

export const oneLine = (text: string, bytes = 200): string =>
	clip(
		plain(text.slice(0, bytes * 8))
			.replace(/\s+/g, " ")
			.trim(),
		bytes,
	);

/** Keeps outside text from opening or closing one of the frames that the model trusts. */
export function inert(text: string): string {
	if (!/[<＜]/.test(text)) return text;
	return text.replace(frameStart(), "&lt;");
}

export const count = (amount: number, noun: string): string => `${amount} ${noun}${amount === 1 ? "" : "s"}`;

export const formatCost = (usd: number): string => `$${usd.toFixed(usd < 1 ? 3 : 2)}`;

export function formatDuration(ms: number): string {
	const seconds = Math.max(0, Math.round(ms / 1000));
	return seconds < 60 ? `${seconds}s` : `${Math.floor(seconds / 60)}m${seconds % 60}s`;
}

/** The items, and how many of `total` they leave out. */
export const listOf = (items: readonly string[], total: number, separator = ", "): string =>
	[...items, ...(total > items.length ? [`${total - items.length} more`] : [])].join(separator);

/** The first `most` items, and how many more there are. */
export function listFirst<Item>(
	items: readonly Item[],
	most: number,
	format: (item: Item) => string = String,
	separator?: string,
): string {
	const shown = items.slice(0, most).map((item) => format(item));
	return listOf(shown, items.length, separator);
}

/** A regular expression's source that matches exactly this text. */
export const literalPattern = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

export const errorText = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** A name as it is compared: accents composed, lower case. */
export const fold = (name: string): string => name.normalize().toLowerCase();

/** `max_turns`, `Max-Turns` and `maxTurns` are one key. */
export const foldKey = (key: string): string => key.toLowerCase().replace(/[\s_-]/g, "");

function withinEdits(a: string, b: string, edits: number): boolean {
	if (a === b) return true;
	if (Math.abs(a.length - b.length) > edits) return false;
	if (a[0] === b[0]) return withinEdits(a.slice(1), b.slice(1), edits);
	const rests: [string, string][] = [
		[a.slice(1), b],
		[a, b.slice(1)],
		[a.slice(1), b.slice(1)],
	];
	if (a[0] === b[1] && a[1] === b[0]) rests.push([a.slice(2), b.slice(2)]);
	return edits > 0 && rests.some(([restA, restB]) => withinEdits(restA, restB, edits - 1));
}

/** The known key that `key` is most likely a misspelling of. */
export const likelyKey = (key: string, known: readonly string[]): string | undefined =>
	known.find((candidate) => withinEdits(foldKey(key), foldKey(candidate), candidate.length > 10 ? 2 : 1));

/** How many characters two texts begin with alike. */
export function sharedLength(a: string, b: string): number {
	let length = 0;
	while (length < a.length && a[length] === b[length]) length++;
	return length;
}
