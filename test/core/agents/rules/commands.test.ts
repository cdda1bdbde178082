// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are Bash expansions
import { test } from "@fast-check/vitest";
import * as fc from "fast-check";
import { describe, expect } from "vitest";
import { judging } from "./judging.ts";

describe.each([
	"tools: Bash(git log:*), Bash(ls*), Bash(find *), Bash(wc -l)",
	'permission: {bash: {"*": deny, "git log *": allow, "ls*": allow, "find *": allow, "wc -l": allow}}',
])("with %s", (frontmatter) => {
	const { run } = judging(frontmatter);

	test.each([
		"git log",
		"git  'log' --format='%h; %s > x' -- *.ts",
		"git log | wc -l && (ls; ls -a) || { ls; }",
		"git log 2>&1 2>/dev/null >&-",
		'git log "$(ls)" $REF ${REF} <(ls) {a,b}',
		"if ls; then ls; elif ! ls; then time ls; fi",
		"for name in a b; do git log $name; done",
		"wc -l < notes.md",
		"wc -l <<'END'\n$(rm x)\nEND",
		"git log # ; rm x",
		"find . -name '*.ts'",
	])("%j runs", (command) => expect(run(command)).toBe("allow"));

	test.each([
		"git logs",
		"git push",
		"GIT log",
		"wc -l x",
		"./git log",
		...[";", "&&", "||", "|", "|&", "&", "\n"].map((operator) => `git log ${operator} rm x`),
		...["$(rm x)", "`rm x`", '"$(rm x)"', "<(rm x)", "<<< $(rm x)", "<<END\n$(rm x)\nEND"].map((part) => `ls ${part}`),
		...[">", ">>", ">|", "&>", ">&", "2>", "<>"].map((operator) => `git log ${operator} x`),
		"{ git log; } > x",
		"wc -l < /dev/zero",
		"wc -l < $name",
		"GIT_PAGER=x git log",
		"PATH=.; git log",
		"ls=1 rm x",
		"ls$x",
		"ls*",
		"'git log' x",
		"for PATH in .; do ls; done",
		"ls ${PATH:=.}",
		"ls $((PATH=1))",
		"ls() { ls; }",
		"git log 'open",
		"git log &&",
		"ls `ls; (`",
		"find . -delete",
		"find . -exec rm {} +",
	])("%j is refused", (command) => expect(run(command)).toBe("deny"));
});

describe.each([
	"disallowedTools: Bash(rm:*), Bash(git push *), Bash(curl * | cat)",
	'permission: {bash: {"rm *": deny, "git push *": deny, "curl * | cat": deny}}',
])("with %s", (frontmatter) => {
	const { run } = judging(frontmatter);

	test.each([
		"rmdir x",
		"echo rm x > notes.md",
		"git commit -m $message",
		"[[ -f x ]] && [ -d y ] && X=$((1 + 1)) npm test",
		"bash build.sh",
		"bash -lc 'npm test'",
		"sudo ls $folder",
		"curl x | wc",
		"find . -name rm",
	])("%j runs", (command) => expect(run(command)).toBe("allow"));

	test.each([
		"rm",
		"/bin/rm x",
		"r\\m x",
		"X=1 rm x",
		"git 'push'",
		"git $verb",
		'git "pu$rest"',
		"git {push,origin}",
		"sudo -u me rm x",
		"ls | xargs -0 rm",
		"find . -exec rm {} +",
		"sh -ec 'ls; rm x'",
		"env bash -c -- 'rm x'",
		"eval rm x",
		"eval eval eval eval ls",
		'bash -c "$script"',
		"echo ls | sh",
		"$program x",
		"sudo $program x",
		"case a in a) rm x;; esac",
		"echo ${x:-$(rm x)}",
		"curl x | cat",
		`echo ${"x".repeat(100_000)}`,
	])("command %# is refused", (command) => expect(run(command)).toBe("deny"));
});

test.each([
	["Bash(npm test:*)", "CI=1 timeout 30 npm test", "allow"],
	["Bash(npm test:*)", "NODE_OPTIONS=x npm test", "deny"],
	["Bash(npm test:*)", "CI=1 PATH=. npm test", "deny"],
	["Bash(X=1 npm test)", "X=1 npm test", "allow"],
	["Bash(git * main)", "git merge main", "allow"],
	["Bash(* --help *)", "npm --help", "deny"],
	["Bash(ls ?)", "ls a", "deny"],
	["Bash(ls ?)", "ls ?", "allow"],
	['Bash(git commit -m "wip")', 'git commit -m "wip"', "allow"],
	["Bash(git branch -d *)", "git branch -D x", "deny"],
	["Bash(find . -delete)", "find . -delete", "allow"],
	["Bash(sudo ls)", "sudo ls", "allow"],
	["Bash, Bash(ls)", "pwd", "allow"],
])("tools: %s judges %j: %s", (tools, command, verdict) => {
	expect(judging(`tools: ${tools}\nblockTools: Bash(halt)`).run(command)).toBe(verdict);
});

const ordered = judging('permission: {bash: {"*": ask, "git *": allow, "git push *": deny, "git push -n": allow}}');

test.each([
	["git status", "allow"],
	["git push -n", "allow"],
	["ls", "ask"],
	["git status > x", "ask"],
	["timeout 5 git status", "ask"],
	["ls; git push", "deny"],
])("the last match wins, and the strictest part decides: %j is %s", (command, verdict) => {
	expect(ordered.run(command)).toBe(verdict);
});

test("a question about a command that might be meant does not soften a denial", () => {
	const { run } = judging('permission: {bash: {"*": deny, "git push *": ask}}');
	expect(["git push", "git $verb", "X=1 git push"].map(run)).toEqual(["ask", "deny", "deny"]);
});

test.each([
	['{bash: {"ls *": allow}}', "ask"],
	['{"*": allow, bash: {"ls *": allow}}', "allow"],
	['{bash: {"ls *": allow, "rm *": deny}}', "allow"],
])("with permission %s, a command that no pattern matches is judged %s", (permission, verdict) => {
	expect(judging(`permission: ${permission}`).run("pwd")).toBe(verdict);
});

test("opencode's list means what its map does", () => {
	const rule = (resource, effect) => `\n  - {action: shell, resource: "${resource}", effect: ${effect}}`;
	const { run } = judging(`permissions:${rule("*", "ask")}${rule("l? *", "allow")}`);
	expect(["ls", "pwd"].map(run)).toEqual(["allow", "ask"]);
});

test("a call has to pass the rules of every field", () => {
	const { run } = judging("tools: Bash(git:*)\ndisallowedTools: Bash(git push:*)\npermission: {bash: ask}");
	expect(["git log", "git push", "ls"].map(run)).toEqual(["ask", "deny", "deny"]);
});

test.each([
	["tools: Bash(git log:*)", "git log -3", "allow"],
	["tools: Bash(git log:*)", "git log '\\'; ls; '", "deny"],
	["blockTools: Bash(rm:*)", "del x", "deny"],
])("in PowerShell, %j judges %j: %s", (frontmatter, command, verdict) => {
	expect(judging(frontmatter).call("powershell", { command }).verdict).toBe(verdict);
});

test.each([
	["tools: Bash(git log:*), Bash(ls)", "ls; rm x", "a may not run rm x. Its agent file allows: git log:*, ls"],
	["tools: Bash(ls)", "ls > x", "a may not redirect to x. Its agent file allows: ls"],
	["tools: Bash(ls *)", "ls $((1))", "a may not use $((1)). Its agent file allows: ls *"],
	["blockTools: Bash(rm:*)", "ls; rm x", "a may not run rm x. Its agent file says: deny bash: rm:*"],
	[
		"blockTools: Bash(rm:*)",
		"$x",
		"a may not make a call that its rules cannot check: they cannot tell which program $x names.",
	],
	[
		"blockTools: Bash(rm:*)",
		undefined,
		"a may not make a call that its rules cannot check: they cannot tell which command it runs.",
	],
	["permission: ask", "ls \x1b[2J\npwd", "Allow this call by a? Its agent file says to ask.\nbash: ls \npwd"],
	["tools: Bash(ls)", "ls", ""],
])("%j says of %j: %s", (frontmatter, command, text) => {
	expect(judging(frontmatter).call("bash", { command }).text).toBe(text);
});

const nestings = fc.array(
	fc.constantFrom(
		(inner) => `ls; ${inner}`,
		(inner) => `${inner} | ls`,
		(inner) => `( ${inner} )`,
		(inner) => `{ ${inner}; }`,
		(inner) => `ls "$( ${inner} )"`,
		(inner) => `ls <( ${inner} )`,
		(inner) => `while ls; do ${inner}; done`,
	),
	{ maxLength: 6 },
);

test.prop([nestings])("however deep a command stands, it decides the line", (wrappers) => {
	const { run } = judging("tools: Bash(ls:*)");
	const around = (command) => wrappers.reduce((inner, wrap) => wrap(inner), command);
	expect(run(around("ls"))).toBe("allow");
	expect(run(around("rm x"))).toBe("deny");
});

test.each([
	["tools: Bash(make)", "CI=true LANG=C nice nohup make", "allow"],
	["tools: Bash(make)", "timeout 5s make", "allow"],
	["tools: Bash(git push -delete)", "git push -delete", "allow"],
	["tools: Bash(find*)", "find . -fprint out", "deny"],
	["tools: Bash(find *)", "find . -fprintf out x", "deny"],
	["tools: Bash(find *)", "find . -name pre-exec -o -executable", "allow"],
	["tools: Bash(find * -delete)", "find tmp -delete", "allow"],
	["tools: Bash(nice find *)", "nice find tmp -delete", "allow"],
	["tools: Bash(npm run a:*b)", "npm run a:xb", "allow"],
	["tools: Bash(git * main)", "git main", "deny"],
	['permission: {bash: {"*": deny, "npm run test:*": allow}}', "npm run test:unit", "allow"],
	['permission: {bash: {"*": deny, "git * log *": allow}}', "git -P log", "allow"],
	["disallowedTools: Bash(git push)", "/usr/bin/git push", "deny"],
	["disallowedTools: Bash(./run all)", "A=1 ./run all", "deny"],
	["disallowedTools: Bash(git * --force)", "git push $FLAG", "deny"],
	["disallowedTools: Bash(git push:*)", "git pushed$X", "allow"],
	["disallowedTools: Bash(curl * | sh)", " curl x | sh\n", "deny"],
])("with %s, %j gets %s", (frontmatter, command, expected) => {
	expect(judging(frontmatter).run(command)).toBe(expected);
});
