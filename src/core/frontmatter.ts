import * as E from "fp-ts/lib/Either.js";
import { parse } from "yaml";

/** A top-level key with the text after it, up to the next key. */
export interface Entry {
	readonly key: string;
	readonly line: number;
	readonly text: string;
}

export interface Frontmatter {
	readonly entries: readonly Entry[];
	readonly body: string;
}

const MAX_FRONTMATTER = 65_536;
const RULE = /^-{3,}\s*$/;
export const KEY_LINE = /^["']?([A-Za-z][\w -]{0,40})["']?[ \t]*[:：=](.*)$/s;
const EXAMPLE = /<example>(?:(?!<example>).)*?<\/example>/gs;

/**
 * Splits a Markdown file at its top-level keys. Many real files are not valid YAML as a whole, usually because of the
 * description, so each value is left for `yamlValue` to read on its own.
 */
export function splitFrontmatter(source: string): E.Either<string, Frontmatter> {
	const lines = source.replace(/^\ufeff/, "").split(/\r\n?|\n/);
	const start = lines.findIndex((line) => line.trim() !== "");
	if (source.includes("\0")) return E.left("It is not UTF-8 text.");
	if (!RULE.test(lines[start]?.trim() ?? "")) return E.left("It does not start with frontmatter between --- lines.");
	const end = lines.findIndex((line, index) => index > start && RULE.test(line));
	if (end < 0) return E.left("Its frontmatter has no closing --- line.");

	const block = lines.slice(start + 1, end).map((line) => line.replace(/^\s+/, (gap) => gap.replace(/\s/g, " ")));
	const joined = block.join("\n");
	if (joined.length > MAX_FRONTMATTER) return E.left("Its frontmatter is over 64 KB.");
	const masked = joined.replace(EXAMPLE, (example) => example.replace(/[^\n]/g, ".")).split("\n");
	const margin = block.find((line) => /^\s*[^\s#]/.test(line))?.search(/\S/) ?? 0;
	const entries: { key: string; line: number; text: string }[] = [];
	for (const [index, indented] of block.entries()) {
		const text = indented.slice(Math.min(margin, Math.max(0, indented.search(/\S/))));
		const [, key, rest = ""] = (!masked[index]?.startsWith(".") && KEY_LINE.exec(text)) || [];
		const previous = entries.at(-1);
		if (key) entries.push({ key: key.trim(), line: start + index + 2, text: rest.trim() });
		else if (text.startsWith("#")) continue;
		else if (previous) previous.text += `\n${text}`;
		else if (text.trim()) return E.left(`Line ${start + index + 2} is not a "key: value" line.`);
	}
	return E.right({
		entries,
		body: lines
			.slice(end + 1)
			.join("\n")
			.trim(),
	});
}

/** The value as YAML reads it, with every scalar a string; undefined where it is not YAML. */
export function yamlValue({ text }: Entry): unknown {
	const value = text.trimEnd();
	// Most values are one plain or simply quoted line, and the parser would be most of the start-up time.
	const simple = /^"([^"\\\n]*)"$|^([^"'[{|>#\n][^#\n]*)$/.exec(value);
	if (simple) return simple[1] ?? simple[2];
	return E.getOrElse((): unknown => undefined)(
		E.tryCatch(() => parse(`value: ${value}`, { schema: "failsafe", logLevel: "error" }).value, String),
	);
}
