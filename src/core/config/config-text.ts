import * as E from "fp-ts/lib/Either.js";
import { pipe } from "fp-ts/lib/function.js";
import {
	applyEdits,
	createScanner,
	findNodeAtLocation,
	getNodeValue,
	type Node,
	type ParseError,
	parseTree,
	printParseErrorCode,
} from "jsonc-parser";
import { byteLength, errorText, oneLine } from "../text.ts";
import { type DecodedConfig, decodeConfig, type Setting, unreadableConfig } from "./config.ts";

export const MAX_CONFIG_BYTES = 500_000;
export const CONFIG_TOO_LARGE = "The file is larger than 500 kB, which is the limit for a config.";

function positionOf(text: string, offset: number): string {
	const lines = text.slice(0, offset).split(/\r\n?|\n/);
	return `line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`;
}

function repeatedKey(node: Node | undefined): Node | undefined {
	const seen = new Set<unknown>();
	const names = node?.type === "object" ? (node.children ?? []).map((property) => property.children?.[0]) : [];
	for (const name of names) {
		if (seen.has(name?.value)) return name;
		seen.add(name?.value);
	}
	return undefined;
}

function parse(text: string): E.Either<string, Node | undefined> {
	// Most users have no file, and pi starts sooner without the parser.
	if (text === "") return E.right(undefined);
	if (text.length > MAX_CONFIG_BYTES || byteLength(text) > MAX_CONFIG_BYTES) return E.left(CONFIG_TOO_LARGE);
	const errors: ParseError[] = [];
	const options = { allowTrailingComma: true, allowEmptyContent: true };
	return pipe(
		// A space in place of the BOM keeps every offset valid for the original text.
		E.tryCatch(() => parseTree(text.replace(/^\ufeff/, " "), errors, options), errorText),
		E.flatMap((root) => {
			const [error] = errors;
			if (error) {
				const cause = printParseErrorCode(error.error).replace(/\B[A-Z]/g, " $&");
				const hint = "The file must be JSON in UTF-8; comments are fine.";
				return E.left(`${positionOf(text, error.offset)}: ${cause.toLowerCase()}. ${hint}`);
			}
			const twice = repeatedKey(root) ?? repeatedKey(root && findNodeAtLocation(root, ["modelOverrides"]));
			return twice
				? E.left(`${positionOf(text, twice.offset)}: "${oneLine(twice.value)}" is set twice.`)
				: E.right(root);
		}),
	);
}

/** Reads the text of orchestrator.json: JSON with comments, trailing commas and a BOM allowed. */
export const parseConfig = (text: string): DecodedConfig =>
	pipe(
		parse(text),
		E.flatMap((root) => E.tryCatch((): unknown => (root ? getNodeValue(root) : {}), errorText)),
		E.match(unreadableConfig, decodeConfig),
	);

interface Span {
	readonly offset: number;
	readonly length: number;
}

/** The text from `start` on, less the spans. `applyEdits` would copy all of it once for each span. */
function restWithout(text: string, start: number, spans: readonly Span[]): string {
	const sorted = spans.toSorted((a, b) => a.offset - b.offset);
	const starts = [start, ...sorted.map(({ offset, length }) => offset + length)];
	return starts.map((from, index) => text.slice(from, sorted[index]?.offset)).join("");
}

/** Adds and removes single items, so that comments inside the list survive. */
function editList(text: string, list: Node, wanted: readonly string[]): string {
	const items = list.children ?? [];
	const scanner = createScanner(text, true);
	const commaAfter = ({ offset, length }: Node): Span[] => {
		scanner.setPosition(offset + length);
		scanner.scan();
		const comma = /^,( +(?="))?/.exec(text.slice(scanner.getTokenOffset()));
		return comma ? [{ offset: scanner.getTokenOffset(), length: comma[0].length }] : [];
	};
	const present = new Set(items.map((item) => item.value));
	const kept = new Set(wanted);
	const dropped = items.filter((item) => !kept.has(item.value));
	const lastKept = items.findLast((item) => kept.has(item.value));
	// Other tools read this file too, and may refuse a trailing comma.
	const dangling = lastKept && dropped.some((item) => commaAfter(item).length === 0) ? commaAfter(lastKept) : [];
	const added = wanted.filter((value) => !present.has(value));
	const content = [...added.map((value) => JSON.stringify(value)), ...(lastKept ? [""] : [])].join(", ");
	const removed = [...dropped, ...dropped.flatMap(commaAfter), ...dangling];
	const start = list.offset + 1;
	return text.slice(0, start) + content + restWithout(text, start, removed);
}

/** The text with one key changed and all else as it was, or why it must not be touched. */
export function editConfig(text: string, { key, value }: Setting): E.Either<string, string> {
	return E.flatMap(parse(text), (root) => {
		if (root && root.type !== "object") return E.left("The file does not hold an object.");
		const eol = text.includes("\r\n") ? "\r\n" : "\n";
		const property = `"${key}": ${JSON.stringify(value)}`;
		if (!root) {
			const comments = text.trim() === "" ? text : text + eol;
			return E.right(comments + ["{", `\t${property}`, "}", ""].join(eol));
		}
		const old = findNodeAtLocation(root, [key]);
		if (!old) {
			// Going first, a new key cannot come between another key and its comment.
			const offset = root.offset + 1;
			const indent = /^\r?\n[ \t]*/.exec(text.slice(offset))?.[0] ?? "";
			const content = `${indent}${property}${root.children?.length ? "," : ""}`;
			return E.right(applyEdits(text, [{ offset, length: 0, content }]));
		}
		if (key === "enabled") return E.right(applyEdits(text, [{ ...old, content: String(value) }]));
		// The new list was made from the default, so saving it over an unread one would wipe that.
		const [problem] = decodeConfig({ keepTools: getNodeValue(old) }).problems;
		return problem ? E.left(problem.text) : E.right(editList(text, old, value));
	});
}

/** The config in a file, given its text or why it could not be read. Each problem names the file. */
export function configInFile(file: string, text: E.Either<string, string>): DecodedConfig {
	const { config, problems } = E.match(unreadableConfig, parseConfig)(text);
	return { config, problems: problems.map((problem) => ({ ...problem, text: `${file}: ${problem.text}` })) };
}
