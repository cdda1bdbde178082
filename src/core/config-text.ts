import * as E from "fp-ts/lib/Either.js";
import { pipe } from "fp-ts/lib/function.js";
import {
	applyEdits,
	findNodeAtLocation,
	getNodeValue,
	modify,
	type Node,
	type ParseError,
	parseTree,
	printParseErrorCode,
	stripComments,
} from "jsonc-parser";
import { type DecodedConfig, decodeConfig, type Setting, unreadableConfig } from "./config.ts";
import { errorText, oneLine } from "./text.ts";

function positionOf(text: string, offset: number): string {
	const lines = text.slice(0, offset).split(/\r\n?|\n/);
	return `line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`;
}

/** A space in place of the BOM keeps every offset valid for the original text. */
const withoutBom = (text: string): string => text.replace(/^\ufeff/, " ");

function repeatedKey(node: Node | undefined): Node | undefined {
	const seen = new Set<unknown>();
	const names = node?.type === "object" ? (node.children ?? []).map((property) => property.children?.[0]) : [];
	return names.find((name) => seen.size === seen.add(name?.value).size);
}

function parse(text: string): E.Either<string, Node | undefined> {
	const errors: ParseError[] = [];
	const options = { allowTrailingComma: true, allowEmptyContent: true };
	return pipe(
		E.tryCatch(() => parseTree(withoutBom(text), errors, options), errorText),
		E.flatMap((root) => {
			const [error] = errors;
			if (error) {
				const cause = printParseErrorCode(error.error)
					.replace(/\B[A-Z]/g, " $&")
					.toLowerCase();
				return E.left(
					`${positionOf(text, error.offset)}: ${cause}. The file must be JSON in UTF-8; comments are fine.`,
				);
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

/** Adds and removes single items, so that comments inside the list survive. */
function editList(text: string, list: Node, wanted: readonly string[]): string {
	const items = list.children ?? [];
	const code = stripComments(text, " ");
	const added = wanted.filter((value) => !items.some((item) => item.value === value));
	const removals = items
		.filter((item) => !wanted.includes(item.value))
		.flatMap(({ offset, length }) => {
			const comma = /^(\s*),/.exec(code.slice(offset + length))?.[1];
			const before = code.lastIndexOf(",", offset);
			const followsKept =
				before > list.offset && wanted.includes(items.findLast((item) => item.offset < offset)?.value);
			const commas = comma === undefined ? (followsKept ? [before] : []) : [offset + length + comma.length];
			return [{ offset, length, content: "" }, ...commas.map((at) => ({ offset: at, length: 1, content: "" }))];
		});
	const staying = items.some((item) => wanted.includes(item.value));
	const content = added.map((value) => JSON.stringify(value)).join(", ") + (staying && added.length > 0 ? ", " : "");
	return applyEdits(text, [{ offset: list.offset + 1, length: 0, content }, ...removals]);
}

/** The text with one key changed and all else as it was, or why it must not be touched. */
export function editConfig(text: string, { key, value }: Setting): E.Either<string, string> {
	return E.flatMap(parse(text), (root) => {
		if (root && root.type !== "object") return E.left("The file does not hold an object.");
		const eol = text.includes("\r\n") ? "\r\n" : "\n";
		if (!root) return E.right(`${text}${text.trim() && eol}{${eol}\t"${key}": ${JSON.stringify(value)}${eol}}${eol}`);
		const old = findNodeAtLocation(root, [key]);
		if (old && key === "keepTools") {
			const isNames = old.type === "array" && old.children?.every((item) => item.type === "string");
			return isNames ? E.right(editList(text, old, value)) : E.left("keepTools is not a list of strings.");
		}
		// Going first, a new key cannot come between another key and its comment.
		const edits = modify(withoutBom(text), [key], value, { getInsertionIndex: () => 0 });
		const indent = /^\r?\n[ \t]*/.exec(text.slice(root.offset + 1))?.[0] ?? "";
		return E.right(applyEdits(text, old ? edits : edits.map((edit) => ({ ...edit, content: indent + edit.content }))));
	});
}
