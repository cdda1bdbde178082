import { test } from "@fast-check/vitest";
import * as fc from "fast-check";
import { describe, expect } from "vitest";
import { decodeAgent, MAX_AGENT_BYTES, nameOfFile } from "../../../src/core/agents/agent.ts";
import { DIALECTS } from "../../../src/core/agents/dialects.ts";

const decode = (source) => decodeAgent(source, "/agents/file.md");
const read = (frontmatter) => decode(`---\n${frontmatter}\n---\nFirst line.\nSecond line.\n`);
const BARE = {
	name: "file",
	file: "/agents/file.md",
	description: "First line.",
	prompt: "First line.\nSecond line.",
	blockTools: [],
	notes: [],
	ignored: [],
};
const LEVELS = "off, minimal, low, medium, high, xhigh, max";

test.each([
	["", {}],
	["name: Café  audit", { name: "Café audit" }],
	["name:", {}],
	["name: >\n  scout", { name: "scout" }],
	["name: 007", { name: "007" }],
	['name: " scout " # mine', { name: "scout" }],
	["name: scout # mine", { name: "scout" }],
	["name: “scout”", { name: "scout" }],
	["name: 'it''s'", { name: "it's" }],
	['name: "a\\tb"', { name: "a b" }],
	[`name: ${"é".repeat(50)}`, { name: "é".repeat(50) }],
	["description: Use when: a # b | c", { description: "Use when: a # b | c" }],
	['description: Says "hi" # often', { description: 'Says "hi" # often' }],
	['description: "Quoted: yes" # note', { description: "Quoted: yes" }],
	['description:\n  "On the next line"', { description: "On the next line" }],
	['description: "Half" quoted: text', { description: '"Half" quoted: text' }],
	["description: >-\n  One\n\n  two\n# a comment\n  # three", { description: "One two # three" }],
	["description: |\n  Lists\n  tools: all", { description: "Lists tools: all" }],
	['description: "Lists\n  tools: all"', { description: "Lists tools: all" }],
	["description: One\n  tools and more\nand two more", { description: "One tools and more and two more" }],
	["description: One\\ntwo. Examples:\\n<example>x</example> more", { description: "One two." }],
	["description: One. Example:<example>\nuser: x\n</example>", { description: "One." }],
	["description: One <example>x", { description: "One" }],
	[`description: ${"a".repeat(1001)}`, { description: `${"a".repeat(997)}…` }],
	["model: vendor/a/b:high", { model: "vendor/a/b:high" }],
	["model:", {}],
	["isolation: Worktree", { isolate: "hold" }],
	["isolate: hold", { isolate: "hold" }],
	["isolation: none", {}],
	["isolation: off", {}],
	["inherit_context: false", { inheritContext: false }],
	["defaultContext: Fresh", { inheritContext: false }],
	["inheritContext: true", {}],
	["defaultContext: fork", {}],
	["skills: house-style", { skills: ["house-style"] }],
	["skill: a, kit:b c", { skills: ["a", "kit:b", "c"] }],
	["skills:\n  - a\n  - 'b'", { skills: ["a", "b"] }],
	["skills: [a, `b`", { skills: ["a", "b"] }],
	["skills: []", {}],
	["skills: false", { ignored: ["skills"] }],
	["skills: all", { ignored: ["skills"] }],
	["skills: {a: b}", { notes: ["skills takes names of skills, so it is ignored."] }],
	["thinking: HIGH", { thinking: "high" }],
	["thinking: false", { thinking: "off" }],
	["effort: None", { thinking: "off" }],
	["thinking: Inherit", {}],
	["thinking:", {}],
	["effort: inherited", { notes: [`effort is "inherited", but takes ${LEVELS}.`] }],
	["thinking: true", { notes: [`thinking is "true", but takes ${LEVELS}.`] }],
	[
		"max_turns: 10\nMax-Cost-USD: $10.25\nstall timeout ms: '500'",
		{ maxTurns: 10, maxCostUsd: 10.25, stallTimeoutMs: 500 },
	],
	["maxCostUsd: .5", { maxCostUsd: 0.5 }],
	["maxCostUsd: null", { maxCostUsd: null }],
	["enabled: No", { disabled: true }],
	["disable: ON", { disabled: true }],
	["enabled: yes\ndisabled: off\nreadonly: false", {}],
	["read-only: True", { readOnly: true }],
	["permissionMode: Plan", { readOnly: true }],
	["permission_mode: accept-edits", { ignored: ["permission_mode"] }],
	["color: red\ncolor: blue\nStep 1: look\nreader: x\nunread: x", { ignored: ["color", "Step 1", "reader", "unread"] }],
	["servers:\n  one:\n    disabled: true", { ignored: ["servers"] }],
	["color: red\nand some prose\n  # tools: read", { ignored: ["color"] }],
	["models: a\nnames: b\ndescriptions: c\nthinkin: d", { ignored: ["models", "names", "descriptions", "thinkin"] }],
])("%j is read", (frontmatter, fields) => {
	expect(read(frontmatter)).toEqual({ agent: { ...BARE, ...fields } });
});

const runsOn = (key, line) => `${key} runs on into "${line}". Write "key: value" at the margin, or quote the text.`;

test.each([
	[`name: ${"é".repeat(51)}`, "name is over 100 bytes."],
	["name: file\n  description: b", "name runs on into the next line."],
	["readonly: nope", 'readonly is "nope", but takes true or false.'],
	["readonly: untrue", 'readonly is "untrue", but takes true or false.'],
	["enabled: only", 'enabled is "only", but takes true or false.'],
	["enabled: kickoff", 'enabled is "kickoff", but takes true or false.'],
	["disabled: [yes]", 'disabled is "[yes]", but takes true or false.'],
	["maxTurns: 0", 'maxTurns is "0", but takes a whole number above 0.'],
	["steps: 1,000", 'steps is "1,000", but takes a whole number above 0.'],
	["steps: 0x10", 'steps is "0x10", but takes a whole number above 0.'],
	["maxCostUsd: 0,5", 'maxCostUsd is "0,5", but takes a number above 0, such as 0.5, or null.'],
	[
		"permissionMode: plann",
		'permissionMode is "plann", but takes plan, default, acceptEdits, auto, dontAsk, bypassPermissions.',
	],
	["tool: read", "tool is unknown. Rename it to tools, or remove it."],
	["disalowed_tools: bash", "disalowed_tools is unknown. Rename it to blockTools, or remove it."],
	["forbidden-tools: bash", "forbidden-tools is unknown. Use tools or blockTools, or remove it."],
	["Deny: bash", "Deny is unknown. Use tools or blockTools, or remove it."],
	["bash: false", "bash is unknown. Use tools or blockTools, or remove it."],
	["description: x\n  tools: read", runsOn("description", "tools: read")],
	["description: x\ntools read, grep", runsOn("description", "tools read, grep")],
	["description: x\nread-only", runsOn("description", "read-only")],
	["description: x\n- **tools**: read", runsOn("description", "- **tools**: read")],
	["description: x\n\u200btools: read", runsOn("description", "\u200btools: read")],
	['description: "x"\n  tools: read', runsOn("description", "tools: read")],
	["description: <example>\ntools: read\nb: </example>", runsOn("description", "tools: read")],
	["model:\n  tools: read", runsOn("model", "tools: read")],
	["skills:\n  - a\n  tools: read", runsOn("skills", "tools: read")],
	["color: red\ntools read", runsOn("color", "tools read")],
	["tools:\n  bash: true\n  readonly: true", runsOn("tools", "readonly: true")],
	["tools: read\n\nAvoid using bash", runsOn("tools", "Avoid using bash")],
])("%j is refused, with its line and the cause", (frontmatter, error) => {
	expect(read(frontmatter)).toEqual({ name: "file", error: `Line 2: ${error}` });
});

test.each([
	["", "It does not start with frontmatter between --- lines."],
	["# Title\n---\nname: a\n---", "It does not start with frontmatter between --- lines."],
	["--\n---", "It does not start with frontmatter between --- lines."],
	["a ---\n---", "It does not start with frontmatter between --- lines."],
	["---\ntools: read\n--- x", "Its frontmatter has no closing --- line."],
	[`---\n${"a".repeat(70_000)}`, "Its frontmatter has no closing --- line."],
	[`---\na: ${"a".repeat(65_534)}\n---`, "Its frontmatter is over 64 KB."],
	["-\0-\0-\0", "It is not UTF-8 text."],
	["\n---\n \nprose # here\nmore\n---", 'Line 4 is not a "key: value" line.'],
	["\n\n---\ntools: read\n\nallowed-tools: bash\n---", "Line 6: allowed-tools is set twice."],
	["---\n---\nmax_turns: 1\n---", "max_turns comes after the closing --- line. Move it up."],
	["---\n---\n".padEnd(MAX_AGENT_BYTES + 1), "It is over 1 MB."],
])("bad file %# is refused with the cause", (source, error) => {
	expect(decode(source)).toEqual({ name: "file", error });
});

test("files at the size limits are read", () => {
	expect(decode("---\n---\n".padEnd(MAX_AGENT_BYTES)).agent.prompt).toBe("");
	expect(read(`a: ${"a".repeat(65_533)}`).agent.ignored).toEqual(["a"]);
});

test.each(["Tools: use them well", "note: be brief", "Read it.\ntools: are fine", "a\n---\nb"])(
	"the prompt %j is kept",
	(prompt) => expect(decode(`---\n---\n\n${prompt}\n`).agent.prompt).toBe(prompt),
);

test.each([
	"---\ntools:\nmodel: x\nname: scout\n  tools: read\n  more\n---",
	"---\nname: scout\nNo closing rule",
	"---\nprose\nname: scout\n---",
])("the bad file %j keeps the name that it gives", (source) =>
	expect(decode(source)).toEqual({ name: "scout", error: expect.any(String) }),
);

test.each([
	["C:\\agents\\Scout.MD", "Scout"],
	["/a.md/b.agent.md", "b"],
	["a.md.md", "a.md"],
])("%s names %s", (file, name) => expect(nameOfFile(file)).toBe(name));

describe("a file as people save it gives the clean file's result", () => {
	const clean = "---\nname: café\ndescription: Looks.\ntools:\n  - read\n  - grep\nreadonly: true\n---\nBe\nbrief.\n";
	const agent = { ...BARE, name: "café", description: "Looks.", prompt: "Be\nbrief." };
	const example = "Looks. <example>\nuser: hi\nname: x\n</example>\n<example>\nmodel: y\n</example>";
	test.each(
		Object.entries({
			clean,
			BOM: `\ufeff${clean}`,
			CRLF: clean.replaceAll("\n", "\r\n"),
			CR: clean.replaceAll("\n", "\r"),
			"blank lines first": ` \n\n${clean.replace("\n", "\n\n")}`,
			"long rules": clean.replaceAll("---", "--------  "),
			capitals: clean.replace(/^\w+:|read|grep|true/gm, (word) => word.toUpperCase()),
			"no space": clean.replaceAll(": ", ":"),
			"more space": clean.replaceAll(":", "  : ").replace("café", "café  "),
			"equals signs": clean.replaceAll(":", " ="),
			"full-width colons": clean.replaceAll(":", "："),
			"quoted keys": clean.replace(/^(\w+):/gm, '"$1":'),
			tabs: clean.replaceAll("  ", "\t"),
			"no-break spaces": clean.replaceAll(" ", "\u00a0"),
			"an unindented list": clean.replaceAll("  ", ""),
			"all indented": clean.replace(/^(?=name|desc|tools|readonly| )/gm, "   ").replace("\n", "\n# note\n"),
			comments: clean.replace("tools:", "# tools: all\ntools: # few").replace("true", "true # yes"),
			"unindented examples": clean.replace("Looks.", example),
			"an example left open": `${clean.replace("Looks.", "Looks. <example>")}`.replace(
				"true",
				"true\n# <example></example>",
			),
		}),
	)("%s", (_, source) => {
		expect(decode(source)).toEqual({ agent: { ...agent, tools: ["read", "grep"], readOnly: true } });
	});
});

const keys = Object.values(DIALECTS.fields).flat();
const scrap = fc.oneof(
	fc.constantFrom(...keys.map((key) => `\n${key}: `)),
	fc.constantFrom(
		..."\n\t :,-*&!#|>\"'[]{}()",
		"\n  ",
		"\n---\n",
		"<example>",
		"</example>",
		"__proto__",
		"true",
		"read",
	),
	fc.string({ unit: "binary", maxLength: 4 }),
);

test.prop([fc.array(scrap, { maxLength: 30, size: "max" }), fc.string()], { numRuns: 500 })(
	"any text gives an agent or an error, and never throws",
	(scraps, file) => {
		for (const source of [scraps.join(""), `---\n${scraps.join("")}\n---\n`]) {
			const { agent, error, name } = decodeAgent(source, file);
			expect([agent?.name, error, name].map((part) => typeof part)).toEqual(
				agent ? ["string", "undefined", "undefined"] : ["undefined", "string", "string"],
			);
		}
	},
);

test("nesting deeper than the stack, and an alias with no anchor, do not throw", () => {
	expect(read(`permission: ${"{a: ".repeat(10_000)}`).error).toMatch(/^Line 2: permission must map/);
	expect(read("blockTools: [*_write]").agent.blockTools).toEqual(["*_write"]);
});

test.each([
	["isolation: remote", 'isolation is "remote", but takes worktree or none'],
	["isolation: true", 'isolation is "true", but takes worktree or none'],
	["isolaton: worktree", "isolaton is unknown. Rename it to isolation, or remove it"],
	["inheritContext: some", 'inheritContext is "some", but takes true, false, fork or fresh'],
	["inheritContxt: false", "inheritContxt is unknown. Rename it to inheritContext, or remove it"],
	["shell: false", "shell is unknown. Use tools or blockTools, or remove it"],
])("%j is an error, so the agent never runs with more than was meant", (frontmatter, error) => {
	expect(read(frontmatter).error).toBe(`Line 2: ${error}.`);
});

test.each([
	["skills: install", { skills: ["install"] }],
	["skills: all-hands", { skills: ["all-hands"] }],
	["codeblock: x\nblocker: y\ncodemode: z", { ignored: ["codeblock", "blocker", "codemode"] }],
	["description: One\n  skills: many", { description: "One skills: many" }],
	["color : red", { ignored: ["color"] }],
])("%j is taken for no more than it says", (frontmatter, expected) => {
	expect(read(frontmatter).agent).toEqual({ ...BARE, ...expected });
});

test.each(["no-worktree", "holding"])("isolation: %s is refused", (value) => {
	expect(read(`isolation: ${value}`).error).toBe(`Line 2: isolation is "${value}", but takes worktree or none.`);
});
