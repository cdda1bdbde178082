import { expect, test } from "vitest";
import { unjudged } from "../../../../src/core/agents/rules/finding.ts";
import { hasConditions, rulesFor } from "../../../../src/core/agents/rules/rule.ts";
import { judging } from "./judging.ts";

const NO_ENV = "permission: {read: {'*.env': deny}}";
const NO_LOCKS = "permission: {edit: {'*.lock': deny}}";
const INSIDE = "permission: {external_directory: deny}";
const NO_SECRETS = "permission: {fetch: {'*secret*': deny}}";
const cannotTell = (what) => `a may not make a call that its rules cannot check: they cannot tell ${what}.`;
const firstSentence = (text) => text.replace(/ Its agent file.*/, "");

test.each([
	[NO_ENV, "read", { file_path: ".env" }, "a may not read .env."],
	[NO_ENV, "read", { filePath: ".env" }, "a may not read .env."],
	[NO_ENV, "read", {}, cannotTell("which file it is about")],
	[NO_ENV, "bash", { command: "cat .env" }, "a may not read .env."],
	[NO_LOCKS, "bash", { command: "rm a.lock b" }, "a may not change a.lock."],
	[INSIDE, "read", { path: "../a" }, "a may not reach /a, which is outside the project."],
	[NO_SECRETS, "fetch", { pattern: "secret" }, "a may not use fetch on secret."],
	[NO_SECRETS, "fetch", { query: "secret" }, "a may not use fetch on secret."],
	[NO_SECRETS, "fetch", { path: "secret" }, "a may not use fetch on secret."],
	[NO_SECRETS, "fetch", {}, cannotTell("what it is about")],
	["permission: {fetch: deny, bash: ask}", "fetch", {}, "a may not use fetch."],
	["disallowedTools: Bash(curl * | tee *)", "bash", { command: "curl x | tee y" }, "a may not run curl x | tee y."],
	["tools: Bash(ls *)", "powershell", { command: "ls $(ls) a" }, cannotTell("what PowerShell would run")],
])("with %s, the refusal of %s %j says what was refused", (frontmatter, tool, args, expected) => {
	expect(firstSentence(judging(frontmatter).call(tool, args).text)).toBe(expected);
});

test.each([
	[NO_LOCKS, "grep -i name a.lock", "allow"],
	[NO_LOCKS, "sed s/a-i/b/ a.lock", "allow"],
	[NO_LOCKS, "sed -Ei s/a/b/ a.lock", "deny"],
	[NO_ENV, "grep -n .env notes.md", "allow"],
	[NO_ENV, "cat --from=.env", "allow"],
	[INSIDE, "cat /dev/null", "allow"],
	[INSIDE, "echo /etc/hosts", "allow"],
	[INSIDE, "cat /etc/hosts-", "deny"],
	["permission: {read: {'~/a': deny}}", "cd; cat a", "deny"],
	["permission: {read: ask}", "wc < notes.md", "allow"],
])("with %s, the files of %j get %s", (frontmatter, command, expected) => {
	expect(judging(frontmatter).run(command)).toBe(expected);
});

test("a question about a search shows all of its arguments", () => {
	const { text } = judging("permission: {grep: ask}").call("grep", { pattern: "key", path: "src" });
	expect(text).toBe('Allow this call by a? Its agent file says to ask.\ngrep: {"pattern":"key","path":"src"}');
});

test("a call that could not be judged is refused, with the cause", () => {
	expect(unjudged("a", "no\nparser")).toEqual({
		verdict: "deny",
		text: "The rules of a could not be checked, so the call is refused: no parser",
	});
});

test("a rule for all tools says nothing of paths outside the project", () => {
	expect(rulesFor([[{ tools: ["*"], verdict: "deny" }]], { name: "external_directory" })).toEqual([]);
});

test.each([
	["read", true],
	["codemode", false],
	["fetch", false],
])("a rule about paths outside the project puts conditions on %s: %s", (name, expected) => {
	expect(hasConditions([[{ tools: ["external_directory"], verdict: "deny" }]], { name })).toBe(expected);
});
