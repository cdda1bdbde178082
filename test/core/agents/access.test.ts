import { test } from "@fast-check/vitest";
import * as fc from "fast-check";
import { expect } from "vitest";
import { decodeAgent } from "../../../src/core/agents/agent.ts";
import { DIALECTS } from "../../../src/core/agents/dialects.ts";
import { permits } from "../../../src/core/agents/granted-tools.ts";
import { defaultConfig } from "../../../src/core/config/config.ts";

const read = (frontmatter) => decodeAgent(`---\n${frontmatter}\n---\n`, "a.md");
const SHELLS = ["bash", "powershell"];
const FILE_TOOLS = ["read", "edit", "write", "bash", "grep", "find", "ls"];
const cannot = (what, tool) => `${what} cannot be enforced, so ${tool} is denied.`;
const hook = (matcher, event = "PreToolUse") => `hooks:\n  ${event}:\n    - ${matcher}\n      hooks: [{type: command}]`;
const hooked = (...tools) => tools.map((tool) => cannot("A PreToolUse hook", tool));

test.each([
	"read, grep",
	"Read Grep",
	"read;grep,",
	"read,\ngrep",
	"read,\n  grep  read",
	"[read, 'grep'] # bash",
	'"read", "grep" # bash',
	"[read, grep",
	"`read`, “grep”",
	"ｒｅａｄ，grep、read",
	"\n- read\n- grep",
	"\n  * read\n  *  `grep`",
	"\n  - read\n - grep",
	"{read: true, grep: Yes}",
	'\n  - "*": false\n  - read\n  - grep',
	"Read(*), NONE, Grep (*)",
])("tools: %j is read and grep", (value) => {
	expect(read(`tools: ${value}`).agent).toMatchObject({ tools: ["read", "grep"], blockTools: [], notes: [] });
});

test.each([
	...["*", '"*"', "[*]", "ALL", "true", "*, ext:web"].map((value) => [`tools: ${value}`, {}]),
	...["[]", "{}", "none", "false", '{"*": false}', "{all: no}"].map((value) => [`tools: ${value}`, { tools: [] }]),
	["tools: Glob, LS, MultiEdit, NotebookRead, shell", { tools: ["find", "ls", "edit", "read", "bash"] }],
	["tools: web_*, ?, EXT:@me/pack.js, café, my-tool", { tools: ["web_*", "?", "ext:@me/pack.js", "café", "my-tool"] }],
	["tools: notes, button", { tools: ["notes", "button"] }],
	["tools: mcp__my-db, mcp__a__b-c, mcp__x*", { tools: ["mcp__my_db__*", "mcp__a__b_c", "mcp__x*"] }],
	["tools: mcp:db, mcp:db/query", { tools: ["mcp__db__*", "mcp__db__query"] }],
	["tools:\n  write: false\n  Bash: off", { blockTools: ["write", ...SHELLS] }],
	["tools: {read: true, write: false}", { tools: ["read"], blockTools: ["write"] }],
	['tools: {"*": true, write: false}', { blockTools: ["write"] }],
	["tools: Read, Bash(git log:*, x)", { tools: ["read", "bash"] }],
	["tools: Edit (docs)", { tools: ["edit"] }],
	[
		"tools: Read, WebFetch(domain:a.test)",
		{ tools: ["read"], blockTools: ["webfetch"], notes: [cannot("webfetch(domain:a.test)", "webfetch")] },
	],
	["blockTools: Grep(docs/**)", { blockTools: ["grep"], notes: [cannot("grep(docs/**)", "grep")] }],
	["blockTools:", {}],
	["blockTools: '*'", { tools: [] }],
	["blockTools: * , write", { tools: [], blockTools: ["write"] }],
	["blockTools: Shell", { blockTools: ["bash", "powershell"] }],
	["deny-tools: write\ndisallowed_tools: {edit: false, write: true}", { blockTools: ["write", "edit"] }],
	["excludeTools: Bash(rm:*)", {}],
	["permission: allow", {}],
	["permission: Deny", { tools: [] }],
	["permission: ask", {}],
	["permission:\n  Edit: deny\n  bash: ALLOW", { blockTools: ["edit", "write"] }],
	['permission: {"*": deny, glob: allow, external_directory: allow}', { tools: ["find"] }],
	['permission: {bash: {"*": allow}}', {}],
	["permission: {bash: {a: deny, b: allow}}", {}],
	["permission: {external_directory: deny}", {}],
	['permission: {read: allow, "*": deny}', { tools: ["read"] }],
	['permission: {"*": deny, bash: {"ls *": allow}, edit: ask}', { tools: ["bash", "edit", "write"] }],
	['permissions: [{action: shell, resource: "*", effect: deny}]', { blockTools: SHELLS }],
	[
		'permission: {bash: {"ls *": allow, "*": deny}}',
		{ blockTools: SHELLS, notes: ['"allow bash: ls *" has no effect, because the last match wins. Put "*" first.'] },
	],
	['tools: read, bash\npermission: {"*": deny, read: allow, ls: allow}', { tools: ["read"] }],
	['tools: read\npermission: {"*": deny, read: allow}\nblockTools: all', { tools: [] }],
	[hook("matcher: Edit | mcp__db.*"), { blockTools: ["edit", "mcp__db*"], notes: hooked("edit", "mcp__db*") }],
	[hook("matcher: Write", "pre_tool_use"), { blockTools: ["write"], notes: hooked("write") }],
	...["matcher: ''", "matcher: ^Bash", "matcher: Bash$", "other: x"].map((matcher) => [
		hook(matcher),
		{ tools: [], notes: hooked("*") },
	]),
	[hook("matcher: Bash", "PostToolUse"), {}],
	["extensions: true\nisolated: false", {}],
	["extensions: false", { blockTools: ["ext:*"] }],
	["isolated: true", { blockTools: ["ext:*"] }],
	[
		"exclude_extensions: [web]",
		{ blockTools: ["ext:*"], notes: ["exclude_extensions cannot be enforced, so extensions' tools are denied."] },
	],
])("%j gives its access", (frontmatter, access) => {
	const { tools, blockTools, notes } = read(frontmatter).agent;
	expect({ tools, blockTools, notes }).toEqual({ blockTools: [], notes: [], ...access });
});

const notName = (key, text) => `${key} has "${text}", which is not a tool name`;

test.each([
	["tools:", 'tools is empty, which could mean "all" or "none": say which'],
	["tools: # later", 'tools is empty, which could mean "all" or "none": say which'],
	["tools: [[read]]", "tools must be tool names, a list of them or a map of true and false"],
	["tools: {bash: ask}", "tools must map bash to true or false"],
	["tools: all Except bash", notName("tools", "Except")],
	["tools: read, no bash", notName("tools", "no")],
	["tools: [all, !bash]", notName("tools", "!bash")],
	["tools: *, - bash", notName("tools", "-")],
	["tools:\n  -read\n  -grep", notName("tools", "-read")],
	["tools: Bash(git", notName("tools", "(")],
	["tools: Bash()", 'tools has "Bash()", with no pattern'],
	["permission: [allow]", "permission must map tools to allow, ask or deny"],
	["tools: read#x", notName("tools", "read#x")],
	["blockTools: bash.", notName("blockTools", "bash.")],
	["blockTools:\n  write:true", notName("blockTools", "write:true")],
	["blockTools: true", notName("blockTools", "true")],
	["permission: {bash: disallow}", "permission must map tools to allow, ask or deny"],
	["permission: {bash: allowed}", "permission must map tools to allow, ask or deny"],
	["permission:\n  bash: deny\n  bash: allow", "permission must map tools to allow, ask or deny"],
	["permission:\n  edit, bash: deny", notName("permission", "edit, bash")],
	["permission:\n  Bash(rm): deny", notName("permission", "Bash(rm)")],
	["hooks: {PreToolUse: [{matcher: [Bash]}]}", "hooks must map events to lists of hooks"],
])("%j is refused", (frontmatter, error) => expect(read(frontmatter).error).toBe(`Line 2: ${error}.`));

test.each([
	["tools", (index) => `Bash(c${index})`, (items) => items.join()],
	["permission", (index) => `t${index}: ask`, (items) => `{${items}}`],
])("%s takes 1000 items and no more", (key, item, joined) => {
	const withItems = (length) => read(`${key}: ${joined(Array.from({ length }, (_, index) => item(index)))}`);
	expect(withItems(1000).error).toBeUndefined();
	expect(withItems(1001).error).toBe(`Line 2: ${key} has over 1000 tools and patterns.`);
});

const TOOLS = [...FILE_TOOLS, "web_search"];
const names = fc.subarray(TOOLS, { minLength: 1 });
const listed = fc.constantFrom(
	(items) => items.join(", "),
	(items) => items.join(" ").toUpperCase(),
	(items) => JSON.stringify(items),
	(items) => items.map((item) => `\n  - ${item}`).join(""),
	(items) => items.map((item) => `\n\t${item}: true`).join(""),
);
const mapped = (items, value) => items.map((item) => `\n  ${item}: ${value}`).join("");
const without = (items) => TOOLS.filter((tool) => !items.includes(tool));
/** A restriction as a key, its value, and the tools that it leaves. */
const restriction = fc.oneof(
	fc
		.tuple(fc.constantFrom(...DIALECTS.fields.tools), names, listed)
		.map(([key, items, list]) => [key, list(items), items]),
	fc
		.tuple(fc.constantFrom(...DIALECTS.fields.blockTools), names, listed)
		.map(([key, items, list]) => [key, list(items), without(items)]),
	names.map((items) => ["tools", mapped(items, "false"), without(items)]),
	fc
		.subarray(["bash", "grep", "web_search"], { minLength: 1 })
		.map((items) => ["tools", `*, ${items.map((item) => `${item}(a:*)`)}`, without(items)]),
	fc
		.tuple(names, fc.constantFrom("deny", "ask", "{a: allow, b: deny}"))
		// Conditions on reading are conditions on searching too.
		.map(([items, verdict]) => [
			items.includes("read") ? [...new Set([...items, "grep", "find", "ls"])] : items,
			verdict,
		])
		.map(([items, verdict]) => [
			"permission",
			mapped(items, verdict),
			without(items.includes("edit") ? [...items, "write"] : items),
		]),
);
const restrictions = fc.array(restriction, { minLength: 1, maxLength: 3 });
const opening = fc.constantFrom(
	"name: a",
	"description: Use when: asked",
	"description: See <example>\nuser: hi\nassistant: ok\n</example>",
	"skills:\n  - a",
	'color: "red"',
);
const granted = (agent) =>
	TOOLS.filter((name) => permits(agent, defaultConfig)({ name, enabled: true, builtin: name !== "web_search" }));
const leftBy = (all) => TOOLS.filter((tool) => all.every(([, , left]) => left.includes(tool)));

test.prop([opening, restrictions], { numRuns: 300 })(
	"a file gets exactly what all its restrictions leave",
	(first, all) => {
		const { agent, error } = read([first, ...all.map(([key, value]) => `${key}: ${value}`)].join("\n"));
		if (agent) expect(granted(agent)).toEqual(leftBy(all));
		else expect(error).toMatch(/is set twice\.$/);
	},
);

const slip = fc.constantFrom(
	(key) => `${key}: `,
	(key) => `${key.toUpperCase()}:`,
	(key) => `${key} `,
	(key) => `${key}; `,
	(key) => ` ${key}: `,
	(key) => `- ${key}: `,
	(key) => `**${key}:** `,
	(key) => `${key.slice(0, -1)}: `,
	(key) => `${key[1]}${key[0]}${key.slice(2)}: `,
);

test.prop([opening, restrictions, fc.array(slip, { minLength: 3, maxLength: 3 })], { numRuns: 1000 })(
	"a mistyped key gives an error, or no more than was meant",
	(first, all, slips) => {
		const { agent } = read([first, ...all.map(([key, value], index) => slips[index](key) + value)].join("\n"));
		if (agent) expect(leftBy(all)).toEqual(expect.arrayContaining(granted(agent)));
	},
);

test.each([
	['permission:\n  bash:\n    "git diff*": allow', "bash", false],
	["permission: {write: deny, edit: allow}", "write", false],
	["permission: {write: deny, edit: allow}", "edit", true],
	["permission: {write: ask, edit: allow}", "write", false],
	["permission: {edit: deny, write: allow, patch: allow}", "write", false],
	["permission: {bash: deny, shell: allow}", "bash", false],
	["permission:\n  external_directory: ask", "bash", false],
	["permission:\n  external_directory: ask", "web_search", true],
	["blockTools: Read(.env)", "grep", false],
	["permission: {read: deny, bash: ask}", "grep", true],
	['permission:\n  "*": deny\n  bash:\n    "git diff*": allow', "bash", false],
	['permission:\n  bash:\n    "*": allow\n    "git diff*": allow', "bash", true],
	['permission:\n  external_directory:\n    "~/notes/*": allow', "bash", true],
	['permission:\n  edit:\n    "**": allow', "edit", true],
	["blockTools: bash", "shell", false],
	["permission:\n  edit: deny", "apply_patch", false],
	["blockTools: write", "apply_patch", true],
])("%j permits %s: %s", (frontmatter, name, permitted) => {
	expect(permits(read(frontmatter).agent, defaultConfig)({ name, enabled: true, builtin: false })).toBe(permitted);
});

test.each([
	[
		"tools: Bash( echo (a b) )",
		[
			{ tools: ["bash"], dialect: "claude", verdict: "deny" },
			{ tools: ["bash"], pattern: "echo (a b)", dialect: "claude", verdict: "allow" },
		],
	],
	[
		"disallowedTools: Read(a)",
		[{ tools: ["read", "edit", "write"], pattern: "a", dialect: "claude", verdict: "deny" }],
	],
	[
		"permission: {bash: {ls: allow}}",
		[
			{ tools: ["bash"], dialect: "opencode", verdict: "ask" },
			{ tools: ["bash"], pattern: "ls", dialect: "opencode", verdict: "allow" },
		],
	],
	[
		'permission: {bash: {ls: allow}, "*": deny}',
		[
			{ tools: ["*"], dialect: "opencode", verdict: "deny" },
			{ tools: ["bash"], pattern: "ls", dialect: "opencode", verdict: "allow" },
		],
	],
	["permission: {externalDirectory: deny}", [{ tools: ["external_directory"], dialect: "opencode", verdict: "deny" }]],
])("%s gives one list of rules", (frontmatter, expected) => {
	expect(read(frontmatter).agent.rules).toEqual([expected]);
});

test.each([
	"tools: Bash, Bash(ls)",
	"permission: {bash: deny, read: allow}",
	"permission: {external_directory: allow}",
])("%s needs no rules", (frontmatter) => {
	expect(read(frontmatter).agent.rules).toBeUndefined();
});

test.each([
	['tools: {"*": false, all: true, read: true}', ["read"]],
	['permission: {"*": deny, bash: deny, read: allow}', ["read"]],
	["tools: peanut-but", ["peanut-but"]],
	["tools: [no-op]", ["no-op"]],
])("%s grants %j", (frontmatter, expected) => {
	expect(read(frontmatter).agent.tools).toEqual(expected);
});

test("a list of permissions must give each its action, resource and effect", () => {
	expect(read("permission: [{action: bash}]").error).toBe("Line 2: permission must map tools to allow, ask or deny.");
});
