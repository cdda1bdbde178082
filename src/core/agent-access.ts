import * as E from "fp-ts/lib/Either.js";
import * as t from "io-ts/lib/index.js";
import { DIALECTS } from "./dialects.ts";
import { fold, oneLine } from "./text.ts";

/** What one field of an agent file says about tools. */
export interface Access {
	/** Only these, if given. */
	readonly only?: readonly string[];
	readonly deny: readonly string[];
	/** Restrictions that could not be enforced as written, and what was done instead. */
	readonly notes: readonly string[];
}

/** A matcher, and whether the file allows it, denies it, or allows it under a condition that cannot be checked. */
interface Rule {
	readonly name: string;
	readonly effect: "allow" | "deny" | "conditional";
	readonly written?: string;
}

const ALIASES = new Map(
	Object.entries(DIALECTS.tools).flatMap(([tool, aliases]) => aliases.map((alias) => [fold(alias), tool] as const)),
);
const DENY_ALSO = new Map<string, readonly string[]>(Object.entries(DIALECTS.denyAlso));
const PERMISSIONS = new Map<string, readonly string[]>(Object.entries(DIALECTS.permissions));
const FLAGS = new Map([
	...["true", "yes", "on"].map((word) => [word, true] as const),
	...["false", "no", "off"].map((word) => [word, false] as const),
]);
const Item = t.union([t.string, t.record(t.string, t.string)]);
const Items = t.union([Item, t.array(Item)]);
const TOKEN = /[^\s,;()]+(?: ?\([^()]*\))?|[()]/g;

export const flagOf = (value: unknown): boolean | undefined => FLAGS.get(fold(String(value).trim()));

function piName(written: string): string {
	const name = fold(written);
	if (name === "all") return "*";
	if (!name.startsWith("mcp__")) return ALIASES.get(name) ?? name;
	// Claude Code names a whole server as mcp__server, and pi spells its dashes as underscores.
	return (name.includes("__", 5) || name.endsWith("*") ? name : `${name}__*`).replaceAll("-", "_");
}

function toAccess(rules: readonly Rule[], isAllowList: boolean): Access {
	const allowed = rules.filter(({ effect }) => effect === "allow").map(({ name }) => piName(name));
	const denied = rules.filter(({ effect }) => effect !== "allow").flatMap(({ name }) => [piName(name), fold(name)]);
	const closed = denied.includes("*");
	return {
		only: closed || (isAllowList && !allowed.includes("*")) ? allowed.filter((name) => name !== "*") : undefined,
		deny: denied.flatMap((name) => (["*", "all"].includes(name) ? [] : [name, ...(DENY_ALSO.get(name) ?? [])])),
		notes: rules.flatMap(({ name, effect, written }) =>
			effect === "conditional"
				? `${oneLine(written ?? name, 80)} cannot be enforced, so ${piName(name)} is denied.`
				: [],
		),
	};
}

function tokenRule(written: string, allowed: boolean | undefined): E.Either<string, Rule> {
	const [, sign, name, scope] =
		/^([-!+]?)([\p{L}\p{N}_*?][\p{L}\p{M}\p{N}_*?.:@/-]*) ?(\(.*\))?$/su.exec(written) ?? [];
	if (!name || /[:.]$/.test(name)) return E.left(`has "${oneLine(written, 60)}", which is not a tool name`);
	if (allowed === undefined) return E.left(`must map ${name} to true or false`);
	if (scope && scope !== "(*)") return E.right({ name, effect: "conditional", written });
	return E.right({ name, effect: allowed && sign !== "-" && sign !== "!" ? "allow" : "deny" });
}

function readRules(value: unknown): E.Either<string, readonly Rule[]> {
	if (!Items.is(value)) return E.left("must be tool names, a list of them or a map of true and false");
	const pairs = [value].flat().flatMap((item) => (typeof item === "string" ? [[item, "true"]] : Object.entries(item)));
	const rules = pairs.flatMap(([names = "", flag]) =>
		(names.replace(/["'`[\]]|^ *[-*] (?=\S)/gm, " ").match(TOKEN) ?? [])
			.filter((token) => !["none", "-"].includes(fold(token)))
			.map((token) => tokenRule(token, flagOf(flag))),
	);
	return E.sequenceArray(rules);
}

/** `tools`: an allow-list, unless all that it does is deny. */
export function readTools(value: unknown): E.Either<string, Access> {
	if (value === "") return E.left('is empty, which could mean "all" or "none": say which');
	const flag = flagOf(typeof value === "string" && value);
	if (typeof value === "string" && flag !== undefined) return E.right(toAccess([], !flag));
	return E.map((rules: readonly Rule[]) =>
		toAccess(rules, rules.length === 0 || rules.some(({ effect }) => effect !== "deny")),
	)(readRules(value));
}

/** `blockTools` and its aliases: every tool that is named is denied. */
export const readDenied = (value: unknown): E.Either<string, Access> =>
	E.map((rules: readonly Rule[]) =>
		toAccess(
			rules.map((rule) => (rule.effect === "allow" ? { ...rule, effect: "deny" } : rule)),
			false,
		),
	)(readRules(value));

/** opencode's `permission`: allow, ask or deny, for all tools, a tool, or patterns of its arguments. */
export function readPermission(value: unknown): E.Either<string, Access> {
	const isVerdict = (verdict: string): boolean => ["allow", "ask", "deny"].includes(fold(verdict));
	const Verdict = t.refinement(t.string, isVerdict);
	const map = typeof value === "string" ? { "*": value } : value;
	if (!t.record(t.string, t.union([Verdict, t.record(t.string, Verdict)])).is(map)) {
		return E.left("must map tools to allow, ask or deny");
	}
	const rules = Object.entries(map).flatMap(([key, setting]) => {
		const verdicts = (typeof setting === "string" ? [setting] : Object.values(setting)).map(fold);
		const allowed = verdicts.every((verdict) => verdict === "allow");
		const isScope = fold(key) === "external_directory";
		const denied = !isScope && typeof setting === "string" && verdicts[0] === "deny";
		const effect: Rule["effect"] = allowed ? "allow" : denied ? "deny" : "conditional";
		const names = isScope && allowed ? [] : (PERMISSIONS.get(fold(key)) ?? [key]);
		return names.map((name) => ({ name, effect, written: `permission ${key}: ${JSON.stringify(setting)}` }));
	});
	return E.right(toAccess(rules, false));
}

/** Claude Code's `hooks`: a PreToolUse hook may veto calls and does not run here, so its tools are denied. */
export function readHooks(value: unknown): E.Either<string, Access> {
	const Hooks = t.partial({ PreToolUse: t.array(t.partial({ matcher: t.string })) });
	if (!Hooks.is(value)) return E.left("must map events to lists of hooks");
	const names = (value.PreToolUse ?? []).flatMap(({ matcher }) => (matcher || "*").split("|"));
	const globs = names
		.map((name) => name.trim().replaceAll(".*", "*"))
		.map((name) => (/^[\w*-]+$/.test(name) ? name : "*"));
	const rules = globs.map((name): Rule => ({ name, effect: "conditional", written: "A PreToolUse hook" }));
	return E.right(toAccess(rules, false));
}
