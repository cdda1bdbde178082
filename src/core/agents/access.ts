import * as E from "fp-ts/lib/Either.js";
import { pipe } from "fp-ts/lib/function.js";
import * as t from "io-ts/lib/index.js";
import { fold, foldKey, oneLine } from "../text.ts";
import { roleOf } from "../tools/roles.ts";
import { namesOf } from "../tools/tool.ts";
import type { Agent } from "./agent.ts";
import { DIALECTS } from "./dialects.ts";
import type { Rule } from "./rules/rule.ts";
import { usualName } from "./tool-names.ts";

/** What one field of an agent file says about tools. `notes` tell of restrictions that were enforced another way. */
export type Access = Pick<Agent, "tools" | "blockTools" | "rules" | "notes">;

/** One item of a list of tools, such as `Read` or `Bash(git log:*)`. */
interface Item {
	readonly name: string;
	readonly pattern?: string;
	readonly allowed: boolean;
}

export const MAX_ITEMS = 1000;
export const TOO_MANY_ITEMS = `has over ${MAX_ITEMS} tools and patterns`;

const DENY_ALSO = new Map<string, readonly string[]>(Object.entries(DIALECTS.denyAlso));
const Names = t.union([t.string, t.record(t.string, t.string)]);
const NameList = t.union([Names, t.array(Names)]);
const PATTERN = /(\((?:[^()]|\([^()]*\))*\))/;
const TOKEN = new RegExp(`[^\\s,;()]+(?: ?${PATTERN.source})?|[()]`, "g");
const NAME = /^((?:[Ee][Xx][Tt]:@?|[Mm][Cc][Pp]:)?(?![./-])[\w*?./\u0080-\uffff-]+(?<![./-])) ?(?:\((.*)\))?$/s;
// Taken as names, "all except bash" would grant bash, and "blockTools: true" would deny nothing.
const PROSE = /^(except|excluding|but|not?|never|without|minus|true|yes)$/i;
const Hooks = t.record(t.string, t.array(t.partial({ matcher: t.string })));

export function flagOf(text: string): boolean | undefined {
	if (/^(true|yes|on)$/i.test(text)) return true;
	return /^(false|no|off)$/i.test(text) ? false : undefined;
}

/** Beyond ASCII, a name has only letters and digits. That pattern is slow to make, and most names do without it. */
const hasOnlyLetters = (name: string): boolean =>
	!/[\u0080-\uffff]/.test(name) || /^[ -~\p{L}\p{M}\p{N}]*$/u.test(name);

export const isToolName = (text: string): boolean => NAME.exec(text)?.[1] === text && hasOnlyLetters(text);

export const notToolName = (text: string): string => `has "${oneLine(text, 60)}", which is not a tool name`;

/** Whole tools, granted and denied. An allow-list, or the denial of `*`, leaves only those that are granted. */
export function wholeTools(allowed: readonly string[], denied: readonly string[], isAllowList = false): Access {
	const isClosed = denied.includes("*") || (isAllowList && !allowed.includes("*"));
	return {
		tools: isClosed ? allowed.filter((name) => name !== "*") : undefined,
		blockTools: denied.filter((name) => name !== "*").flatMap((name) => [name, ...(DENY_ALSO.get(name) ?? [])]),
	};
}

const cannotEnforce = (what: string, name: string): string =>
	`${oneLine(what, 80)} cannot be enforced, so ${name} is denied.`;

const takesPatterns = (name: string): boolean => ["read", "write", "shell"].includes(roleOf({ name }) ?? "");

/** In Claude Code, a pattern for changes is about every tool that makes them, and a file that may not be read may not be changed. */
function toolsOf({ name, allowed }: Item): string[] {
	if (roleOf({ name }) === "write") return ["edit", "write"];
	return name === "read" && !allowed ? ["read", "edit", "write"] : [name];
}

/** Claude Code's order as a list in which the last match wins: a tool with patterns is held to them, and denials beat all. */
function rulesOf(items: readonly Item[]): Rule[] {
	const withPattern = items.filter(({ pattern }) => pattern !== undefined);
	const granted = withPattern.filter(({ allowed }) => allowed);
	const isWhole = (tool: string): boolean =>
		items.some(({ name, pattern, allowed }) => name === tool && allowed && pattern === undefined);
	const held = [...new Set(granted.flatMap(toolsOf))].filter((name) => !isWhole(name));
	const ruleOf = (item: Item): Rule => ({
		tools: toolsOf(item),
		pattern: item.pattern,
		dialect: "claude",
		verdict: item.allowed ? "allow" : "deny",
	});
	return [
		...held.map((name): Rule => ({ tools: [name], dialect: "claude", verdict: "deny" })),
		...granted.filter((item) => toolsOf(item).some((name) => held.includes(name))).map(ruleOf),
		...withPattern.filter(({ allowed }) => !allowed).map(ruleOf),
	];
}

function accessOf(items: readonly Item[], isAllowList: boolean): Access {
	const unenforceable = items.filter(({ name, pattern }) => pattern !== undefined && !takesPatterns(name));
	const enforceable = items.filter((item) => !unenforceable.includes(item));
	const allowed = enforceable.filter((item) => item.allowed);
	const denied = items.filter((item) => unenforceable.includes(item) || (!item.allowed && item.pattern === undefined));
	const rules = rulesOf(enforceable);
	return {
		...wholeTools(namesOf(allowed), namesOf(denied), isAllowList),
		rules: rules.length > 0 ? [rules] : [],
		notes: unenforceable.map(({ name, pattern }) => cannotEnforce(`${name}(${pattern})`, name)),
	};
}

function readItem(written: string, allowed: boolean | undefined): E.Either<string, Item> {
	const [, name, inBrackets] = NAME.exec(written) ?? [];
	if (!name || !hasOnlyLetters(name) || PROSE.test(name)) return E.left(notToolName(written));
	if (allowed === undefined) return E.left(`must map ${name} to true or false`);
	const pattern = inBrackets?.trim();
	if (pattern === "") return E.left(`has "${name}()", with no pattern`);
	return E.right({ name: usualName(name), pattern: pattern === "*" ? undefined : pattern, allowed });
}

/** Without the quotes, brackets and bullets that are left in a list that is not YAML. Patterns keep theirs. */
const unpunctuated = (names: string): string =>
	names
		.normalize("NFKC")
		.split(PATTERN)
		.map((part, index) => (index % 2 === 1 ? part : part.replace(/["'`“”‘’[\]、]/g, " ")))
		.join("")
		.replace(/^ *[-*] +(?=\p{L})/gmu, "");

function readItems(value: unknown): E.Either<string, readonly Item[]> {
	if (!NameList.is(value)) return E.left("must be tool names, a list of them or a map of true and false");
	const pairs = [value].flat().flatMap((item) => Object.entries(typeof item === "string" ? { [item]: "true" } : item));
	const items = pairs.flatMap(([names, flag]) =>
		(unpunctuated(names).match(TOKEN) ?? [])
			.filter((token) => fold(token) !== "none")
			.map((token) => readItem(token, flagOf(flag))),
	);
	return items.length > MAX_ITEMS ? E.left(TOO_MANY_ITEMS) : E.sequenceArray(items);
}

/** `tools`: an allow-list, unless all that it does is deny. */
export function readTools(value: unknown): E.Either<string, Access> {
	if (value === "") return E.left('is empty, which could mean "all" or "none": say which');
	const flag = typeof value === "string" ? flagOf(value) : undefined;
	if (flag !== undefined) return E.right(wholeTools([], [], !flag));
	return pipe(
		readItems(value),
		E.map((items) => accessOf(items, items.length === 0 || items.some(({ allowed }) => allowed))),
	);
}

/** `blockTools` and its aliases: all that is named is denied. */
export const readDenied = (value: unknown): E.Either<string, Access> =>
	pipe(
		readItems(value),
		E.map((items) => items.map((item) => ({ ...item, allowed: false }))),
		E.map((items) => accessOf(items, false)),
	);

/** Claude Code's `hooks`: a PreToolUse hook may veto calls and does not run here, so its tools are denied. */
export function readHooks(value: unknown): E.Either<string, Access> {
	if (!Hooks.is(value)) return E.left("must map events to lists of hooks");
	const names = Object.entries(value)
		.flatMap(([event, hooks]) => (foldKey(event) === "pretooluse" ? hooks : []))
		.flatMap(({ matcher = "*" }) => matcher.replaceAll(".*", "*").split("|"))
		.map((name) => usualName(/^\s*([\w*-]+)\s*$/.exec(name)?.[1] ?? "*"));
	return E.right({ ...wholeTools([], names), notes: names.map((name) => cannotEnforce("A PreToolUse hook", name)) });
}
