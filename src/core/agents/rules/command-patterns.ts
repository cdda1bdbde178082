import { remembered } from "../../caches.ts";
import { oneLine } from "../../text.ts";
import { globToRegExp } from "../../tools/matcher.ts";
import { type CommandLine, programOf, type SimpleCommand, type Word } from "./command-line.ts";
import { type Finding, unclear } from "./finding.ts";
import type { PatternRule, ToolRules } from "./rule.ts";

/** What Claude Code looks past: wrappers and settings that do not change which program runs. */
const HARMLESS_START =
	/^(?:(?:NODE_ENV|CI|NO_COLOR|LANG|LC_ALL|TZ)=[\w.-]+ )*(?:(?:timeout \d+[smh]?|nice|nohup|command|builtin) )*/;
const FIND_ACTION = /^-(exec|execdir|ok|okdir|delete|fls|fprint\w*)$/;
const OPERATOR = /[|&;<>]/;

function compile({ pattern, dialect }: PatternRule): RegExp[] {
	const spaced = dialect === "claude" ? pattern.replace(/:\*$/, " *") : pattern;
	const bare = spaced.replace(/ \*$/, "");
	// "git log *" also means "git log". In Claude Code that holds only where it has no other star.
	const globs = dialect === "claude" && bare.includes("*") ? [spaced] : [spaced, bare];
	return globs.map(globToRegExp);
}

const compiled = remembered(compile);

function matchesText(rule: PatternRule, text: string): boolean {
	// Claude Code has no "?" wildcard.
	const hasLiterals = rule.dialect === "opencode" || text.includes("?") || !rule.pattern.includes("?");
	return hasLiterals && compiled(rule).some((pattern) => pattern.test(text));
}

const valuesOf = (words: readonly Word[]): string[] => words.map(({ value }) => value);

const spellingsOf = ({ assignments, words }: SimpleCommand): string[] => [
	[...assignments, ...words.map(({ written }) => written)].join(" "),
	[...assignments, ...valuesOf(words)].join(" "),
];

/** Whether the command is surely one that the rule names, as it must be for an allowance to count. */
function surelyMatches(rule: PatternRule, command: SimpleCommand): boolean {
	const findActs = programOf(command.words) === "find" && command.words.some(({ value }) => FIND_ACTION.test(value));
	if (findActs && /^find[ :]?\*$/.test(rule.pattern)) return false;
	const startsWithAssignment = (text: string): boolean => /^[^ ]*=/.test(text);
	return (
		spellingsOf(command)
			.flatMap((text) => (rule.dialect === "claude" ? [text, text.replace(HARMLESS_START, "")] : [text]))
			// Otherwise "ls*" would allow "ls=1 rm x".
			.filter((text) => startsWithAssignment(rule.pattern) || !startsWithAssignment(text))
			.some((text) => matchesText(rule, text))
	);
}

/** Whether the command might be one that the rule names, which is enough for a restriction to count. */
function mightMatch(rule: PatternRule, command: SimpleCommand): boolean {
	const { words } = command;
	const values = [programOf(words), ...valuesOf(words.slice(1))];
	const texts = [...spellingsOf(command), valuesOf(words).join(" "), values.join(" ")];
	if (texts.some((text) => matchesText(rule, text))) return true;

	const expansion = words.findIndex(({ knownStart }) => knownStart !== undefined);
	// Where the program itself is unknown, the command line already has a doubt.
	if (expansion < 1) return false;
	const known = [...values.slice(0, expansion), words[expansion]?.knownStart].join(" ");
	const [fixed = ""] = rule.pattern.replace(/:\*$/, " *").split(/[*?]/, 1);
	return fixed.startsWith(known) || known.startsWith(fixed);
}

function judgeCommand({ patterns, otherwise }: ToolRules, command: SimpleCommand): Finding[] {
	const action = `run ${oneLine(spellingsOf(command)[0] ?? "")}`;
	const last = patterns.findLastIndex((rule) => surelyMatches(rule, command));
	const possible = patterns.slice(last + 1).filter((rule) => rule.verdict !== "allow" && mightMatch(rule, command));
	const findings = [patterns[last] ?? [], possible].flat().map((rule) => ({ verdict: rule.verdict, rule, action }));
	// A rule that allows a runner allows what it runs, unless another rule names that.
	return last >= 0 || command.indirect ? findings : [...findings, { verdict: otherwise, action }];
}

/** What one list of rules says of each part of a command line. */
export function judgeCommandLine(rules: ToolRules, source: string, line: CommandLine): Finding[] {
	const { patterns, otherwise } = rules;
	// A pattern such as "curl * | sh" is about more than one command.
	const ofWholeLine = patterns.filter(
		(rule) => rule.verdict !== "allow" && OPERATOR.test(rule.pattern) && matchesText(rule, source.trim()),
	);
	// Bash opens connections for names under /dev.
	const reachesOut = line.redirections.filter(
		({ writes, target }) => writes || target.knownStart !== undefined || target.value.startsWith("/dev/"),
	);
	return [
		...line.commands.flatMap((command) => judgeCommand(rules, command)),
		...line.doubts.map((doubt) => unclear(rules, doubt)),
		...line.constructs.map((text) => ({ verdict: otherwise, action: `use ${oneLine(text)}` })),
		...reachesOut.map(({ target }) => ({ verdict: otherwise, action: `redirect to ${oneLine(target.written)}` })),
		...ofWholeLine.map((rule) => ({ verdict: rule.verdict, rule, action: `run ${oneLine(source)}` })),
	];
}
