import * as E from "fp-ts/lib/Either.js";
import { pipe } from "fp-ts/lib/function.js";
import { type Access, flagOf, readDenied, readHooks, readPermission, readTools } from "./agent-access.ts";
import { decodeValue, LIMIT_KEYS, type Limits } from "./config.ts";
import { DIALECTS, type Field } from "./dialects.ts";
import { type Entry, KEY_LINE, splitFrontmatter, yamlValue } from "./frontmatter.ts";
import { byteLength, fold, foldKey, likelyKey, oneLine } from "./text.ts";

export const THINKING_LEVELS = ["off", "minimal", "low", "medium", "high", "xhigh", "max"] as const;
export type Thinking = (typeof THINKING_LEVELS)[number];

/** A kind of worker. */
export interface Agent extends Partial<Limits> {
	readonly name: string;
	readonly description: string;
	readonly prompt: string;
	/** Matchers of the only tools that it may use. Without this, it may use all. */
	readonly tools?: readonly string[];
	/** Matchers of tools that it may not use. */
	readonly blockTools?: readonly string[];
	/** It gets only tools that change nothing, and other extensions' tools that `tools` names exactly. */
	readonly readOnly?: boolean;
	readonly model?: string;
	readonly thinking?: Thinking;
	readonly disabled?: boolean;
	readonly file?: string;
	/** Where its file asked for something that had to be done another way. */
	readonly notes?: readonly string[];
	/** Fields of its file that mean nothing here. */
	readonly ignored?: readonly string[];
}

export type DecodedAgent =
	| { readonly agent: Agent; readonly error?: undefined }
	/** `name` is the agent that the file was probably meant to define. */
	| { readonly agent?: undefined; readonly error: string; readonly name: string };

export const MAX_AGENT_BYTES = 1_048_576;
export const TOO_LARGE = "It is over 1 MB.";

const FIELDS = new Map(
	Object.entries(DIALECTS.fields).flatMap(([field, keys]) =>
		keys.map((key) => [foldKey(key), field as Field] as const),
	),
);
const HARMLESS: readonly Field[] = ["name", "description", "model", "thinking"];
const RESTRICTING_KEYS = [...FIELDS].flatMap(([key, field]) => (HARMLESS.includes(field) ? [] : key));

type Part = Partial<Agent> & Partial<Access>;

const flag = (value: unknown, toPart: (on: boolean) => Part): E.Either<string, Part> =>
	pipe(flagOf(value), E.fromNullable("must be true or false"), E.map(toPart));

function readField(field: Field, entry: Entry): E.Either<string, Part> {
	const value = yamlValue(entry) ?? entry.text.replace(/(^|\s)#.*/g, "").trim();
	const text = typeof value === "string" ? value.trim() : entry.text.trim();
	switch (field) {
		case "name":
			return byteLength(text) > 100 ? E.left("is over 100 bytes") : E.right(text ? { name: oneLine(text) } : {});
		case "description": {
			// In unquoted prose, "#" starts no comment.
			const prose = /^["'|>]/.test(entry.text) ? text : entry.text;
			return E.right({
				description: oneLine(prose.replaceAll("\\n", " ").split(/(?:Examples?:\s*)?<example>/, 1)[0] ?? "", 1000),
			});
		}
		case "tools":
			return readTools(value);
		case "blockTools":
			return readDenied(value);
		case "permission":
			return readPermission(value);
		case "hooks":
			return readHooks(value);
		case "permissionMode":
			return E.right(fold(text) === "plan" ? { readOnly: true } : { ignored: [entry.key] });
		case "extensions":
			if (flagOf(text) === true) return E.right({});
			return E.right({
				deny: ["ext:*"],
				notes:
					flagOf(text) === false || !text
						? []
						: ["A list of extensions cannot be enforced, so their tools are denied."],
			});
		case "readonly":
			return flag(text, (on) => (on ? { readOnly: true } : {}));
		case "enabled":
		case "disabled":
			return flag(text, (on) => (on === (field === "disabled") ? { disabled: true } : {}));
		case "model":
			return E.right(text ? { model: oneLine(text) } : {});
		case "thinking": {
			const thinking = THINKING_LEVELS.find((level) => level === fold(text));
			if (thinking || flagOf(text) === false || fold(text) === "none") return E.right({ thinking: thinking ?? "off" });
			if (["", "inherit"].includes(fold(text))) return E.right({});
			return E.right({ notes: [`${entry.key} "${oneLine(text, 40)}" is not one of ${THINKING_LEVELS.join(", ")}.`] });
		}
		case "maxTurns":
		case "maxCostUsd":
		case "stallTimeoutMs":
			return pipe(
				decodeValue(field, LIMIT_KEYS[field], /^\$?\d*\.?\d+$/.test(text) ? Number(text.replace("$", "")) : text),
				E.bimap(
					() => `is "${oneLine(text, 40)}", but takes ${LIMIT_KEYS[field].expected}`,
					(limit) => ({ [field]: limit }),
				),
			);
	}
}

/** A restriction indented by mistake becomes part of the value above it. */
function swallowedRestriction(entry: Entry, field: Field | undefined): string | undefined {
	const keys = entry.text
		.split("\n")
		.slice(1)
		.map((line) => KEY_LINE.exec(line.trim())?.[1] ?? "");
	const key = keys.find((candidate) => RESTRICTING_KEYS.includes(foldKey(candidate)));
	const mayNest = field ? !HARMLESS.includes(field) : entry.text.startsWith("\n");
	return key && !mayNest && (!/^["'|>]/.test(entry.text) || yamlValue(entry) === undefined) ? key : undefined;
}

function readEntry(entry: Entry, seen: Set<Field>): E.Either<string, Part> {
	const field = FIELDS.get(foldKey(entry.key));
	const fail = (problem: string): E.Either<string, Part> => E.left(`Line ${entry.line}: ${entry.key} ${problem}.`);
	const swallowed = swallowedRestriction(entry, field);
	if (swallowed) return fail(`runs on into "${swallowed}". Start that key at the margin, or quote the text`);
	if (!field) {
		const meant =
			entry.key.length > 3 &&
			likelyKey(
				entry.key,
				RESTRICTING_KEYS.filter((key) => key !== "steps"),
			);
		return meant
			? fail(`is unknown. Rename it to ${FIELDS.get(meant)}, or remove it`)
			: E.right({ ignored: [entry.key] });
	}
	if (seen.has(field) && field !== "blockTools") return fail("is set twice");
	seen.add(field);
	return E.orElse(fail)(readField(field, entry));
}

function assemble(parts: readonly Part[], name: string, file: string, prompt: string): Agent {
	const { only: _only, deny: _deny, ...fields }: Part = Object.assign({}, ...parts);
	const allowLists = parts.flatMap(({ only }) => (only ? [only] : []));
	const all = (pick: (part: Part) => readonly string[] | undefined): string[] => [
		...new Set(parts.flatMap((part) => pick(part) ?? [])),
	];
	return {
		name,
		prompt,
		file,
		...fields,
		description: fields.description || oneLine(prompt.split("\n", 1)[0] ?? ""),
		tools: allowLists[0] && [
			...new Set(allowLists[0].filter((tool) => allowLists.every((list) => list.includes(tool)))),
		],
		blockTools: all(({ deny }) => deny),
		notes: all(({ notes }) => notes),
		ignored: all(({ ignored }) => ignored),
	};
}

export const nameOfFile = (file: string): string => oneLine(file.replace(/^.*[\\/]|(\.agent)?\.md$/gis, ""), 100);

/** Reads an agent file in any supported dialect. A restriction that cannot be read is an error, never dropped. */
export function decodeAgent(source: string, file: string): DecodedAgent {
	const name = nameOfFile(file);
	const split = source.length > MAX_AGENT_BYTES ? E.left(TOO_LARGE) : splitFrontmatter(source);
	if (E.isLeft(split)) return { error: split.left, name };
	const seen = new Set<Field>();
	const parts = split.right.entries.map((entry) => readEntry(entry, seen));
	const intended = parts.flatMap((part) => (E.isRight(part) && part.right.name) || [])[0] ?? name;
	return pipe(
		E.sequenceArray(parts),
		E.match(
			(error): DecodedAgent => ({ error, name: intended }),
			(read) => ({ agent: assemble(read, name, file, split.right.body) }),
		),
	);
}
