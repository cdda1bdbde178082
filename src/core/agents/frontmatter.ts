import * as E from "fp-ts/lib/Either.js";
import { parseDocument } from "./yaml.ts";

/** A top-level key with the text after it, up to the next key. */
export interface Entry {
	readonly key: string;
	readonly line: number;
	readonly text: string;
}

export interface Frontmatter {
	/** With an error, the entries that could be told apart all the same. */
	readonly entries: readonly Entry[];
	readonly body: string;
	readonly error?: string;
}

const MAX_FRONTMATTER = 65_536;
const RULE = /^-{3,}\s*$/;
export const KEY_LINE = /^["']?([A-Za-z][\w -]{0,40})["']?\s*[:：=](.*)/s;
const EXAMPLE = /<example>(?:(?!<example>).)*?<\/example>/gs;

/**
 * Splits a Markdown file at its top-level keys. Many real files are not valid YAML as a whole, usually because of the
 * description, so each value is left for `yamlValue` to read on its own.
 */
export function splitFrontmatter(source: string): Frontmatter {
	const refuse = (error: string): Frontmatter => ({ entries: [], body: "", error });
	if (source.includes("\0")) return refuse("It is not UTF-8 text.");
	const lines = source.split(/\r\n?|\n/);
	const start = lines.findIndex((line) => line.trim());
	if (!RULE.test(String(lines[start]).trim())) return refuse("It does not start with frontmatter between --- lines.");
	const end = lines.findIndex((line, index) => index > start && RULE.test(line));
	const block = lines.slice(start + 1, end < 0 ? undefined : end).join("\n");
	let error = end < 0 ? "Its frontmatter has no closing --- line." : undefined;
	if (block.length > MAX_FRONTMATTER) return refuse(error ?? "Its frontmatter is over 64 KB.");

	// YAML refuses tabs and no-break spaces as indentation and after a dash.
	const spaced = block.replace(/^[^\S\n]+|\u00a0/gm, (gap) => " ".repeat(gap.length));
	const margin = /^( *)[^\s#]/m.exec(spaced)?.[1]?.length ?? 0;
	const flush = spaced.replace(new RegExp(`^ {0,${margin}}`, "gm"), "");
	// Lines such as "user: hello" in an example are no keys.
	const masked = flush.replace(EXAMPLE, (example) => example.replace(/[^\n]/g, ".")).split("\n");
	const entries: { key: string; line: number; text: string }[] = [];
	for (const [index, text] of flush.split("\n").entries()) {
		const isInExample = masked[index]?.startsWith(".");
		const [, key, rest = ""] = isInExample ? [] : (KEY_LINE.exec(text) ?? []);
		const previous = entries.at(-1);
		if (key) entries.push({ key: key.trim(), line: start + index + 2, text: rest.trim() });
		else if (/^\s*$|^#/.test(text)) continue;
		else if (previous) previous.text += `\n${text}`;
		else error ??= `Line ${start + index + 2} is not a "key: value" line.`;
	}
	const body = lines.slice(end + 1).join("\n");
	return { entries, body: body.trim(), error };
}

/** The value as YAML reads it, with every scalar a string; undefined where it is not YAML. */
export function yamlValue({ text }: Entry): unknown {
	// Most values are one plain or simply quoted line, and the parser would be most of the start-up time.
	const simple = /^["“„‘]([^"“”’\\\n]*)["“”’]$|^([^"'[{|>#\n][^#\n]*)$/.exec(text);
	if (simple) return simple[1] ?? simple[2];
	const parsed = E.tryCatch((): unknown => {
		const document = parseDocument(text, { schema: "failsafe", logLevel: "error", prettyErrors: false });
		// An unknown tag is only a warning, yet it would turn `[all, !bash]` into `[all]`.
		return document.errors.length + document.warnings.length > 0 ? undefined : document.toJS();
	}, String);
	return E.isRight(parsed) ? parsed.right : undefined;
}
