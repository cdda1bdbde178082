import { test } from "@fast-check/vitest";
import * as fc from "fast-check";
import { expect } from "vitest";
import { type Agent, decodeAgent } from "../../../src/core/agents/agent.ts";
import {
	ENFORCING,
	mustAwait,
	notPermitted,
	searchIfLocal,
	workerTools,
} from "../../../src/core/agents/granted-tools.ts";
import { namesOf, type Tool } from "../../../src/core/tools/tool.ts";
import { agent, builtin, config, extension, STOCK } from "../support/builders.ts";
import { globMatches } from "../support/glob.ts";

const granted = (access: Partial<Agent>, tools = STOCK, childBlockedTools: string[] = []) =>
	namesOf(workerTools(agent("a", access), config({ childBlockedTools }), tools)).join(" ");
const replacing = (tool: Tool) => STOCK.map((each) => (each.name === tool.name ? tool : each));

test.each([
	[{}, "read bash edit write"],
	[{ tools: [] }, ""],
	[{ tools: ["read", "delegate"] }, "read"],
	[{ tools: ["grep", "bash"] }, "bash grep"],
	[{ blockTools: ["bash", "ls"] }, "read edit write grep find"],
	[{ readOnly: true }, "read grep find ls"],
	[{ readOnly: true, tools: ["read", "bash", "write"] }, "read"],
])("on a stock pi, an agent with %j gets %j", (access, names) => {
	expect(granted(access)).toBe(names);
});

test("search is lent only where the worker could read the same files", () => {
	const searcher = { tools: ["grep"] };
	expect(granted(searcher, replacing(extension("read")))).toBe("");
	expect(granted(searcher, replacing(builtin("read", { enabled: false })))).toBe("");
	expect(granted(searcher, replacing(extension("grep", "acme", { enabled: false })))).toBe("");
	expect(granted(searcher, STOCK, ["read"])).toBe("");
	expect(granted({ ...searcher, blockTools: ["read"] })).toBe("");
});

test("a worker whose shell is off searches instead, and does not get the shell", () => {
	expect(granted({}, replacing(builtin("bash", { enabled: false })))).toBe("read edit write grep find ls");
});

test("a read-only agent gets another extension's tool only if it only reads or is named exactly", () => {
	const tools = [extension("db_read", "db", { readOnly: true }), extension("db_query"), extension("db_drop")];
	expect(granted({ readOnly: true, tools: ["db_*", "db_query"] }, tools)).toBe("db_read db_query");
});

test("a worker gets tools that only a model can call, but never delegate", () => {
	expect(granted({}, [...STOCK, extension("ask", "acme", { modelOnly: true })])).toBe("read bash edit write ask");
});

test("a worker gets no tool of an extension that is kept to the main conversation", () => {
	const tools = [builtin("read"), extension("prune", "pruner"), extension("fetch", "web")];
	const kept = config({ mainOnlyExtensions: ["ext:pruner"] });
	expect(namesOf(workerTools(agent("a"), kept, tools))).toEqual(["read", "fetch"]);
});

test("search stays where an extension's reader is known to read the local files", () => {
	const scout = agent("a", { readOnly: true });
	const wrapped = replacing(extension("read"));
	expect(namesOf(workerTools(scout, config(), wrapped, { readsLocalFiles: true })).join(" ")).toBe("read grep find ls");
	expect(namesOf(searchIfLocal(scout, config(), wrapped))).toEqual(["grep", "find", "ls"]);
	expect(searchIfLocal(scout, config(), STOCK)).toEqual([]);
	expect(searchIfLocal(agent("a"), config(), wrapped)).toEqual([]);
});

const fromFile = (frontmatter, tools, host?) =>
	namesOf(workerTools(decodeAgent(`---\n${frontmatter}\n---\n`, "a.md").agent, config(), tools, host)).join(" ");
const HOSTS = {
	usual: ["shell", "read_file", "write_file"].map((name) => builtin(name)),
	twoWriters: ["edit_file", "write_file"].map((name) => builtin(name)),
	withRoles: [
		builtin("run", { role: "shell" }),
		builtin("open", { role: "read" }),
		builtin("save", { role: "write" }),
		builtin("look", { role: "search" }),
		builtin("script", { role: "gateway" }),
	],
	pi: [...STOCK, extension("shell"), extension("write_file")],
	piWithoutEdit: replacing(builtin("edit", { enabled: false })),
	piWithPowerShell: [...replacing(builtin("bash", { enabled: false })), builtin("powershell")],
};

test.each([
	["usual", "tools: shell", "shell"],
	["usual", "tools: Bash", "shell"],
	["usual", "tools: Read", "read_file"],
	["usual", "tools: Edit", "write_file"],
	["usual", "tools: write_file", "write_file"],
	["usual", "disallowedTools: Write, Edit", "shell read_file"],
	["usual", "disallowedTools: Edit", "shell read_file"],
	["usual", "readonly: true\ntools: Read, write_file, shell", "read_file"],
	["twoWriters", "tools: Edit", "edit_file"],
	["twoWriters", "blockTools: Write", "edit_file"],
	["withRoles", "tools: Bash, Read", "run open"],
	["withRoles", "tools: Write, Grep, codemode", "save look"],
	["withRoles", "permission: {edit: deny, bash: deny}", "open look script"],
	["pi", "tools: edit", "edit"],
	["pi", "tools: Bash, Write", "bash write"],
	["pi", "blockTools: Bash, Write", "read edit grep find ls"],
	["piWithoutEdit", "tools: edit", ""],
	["piWithPowerShell", "tools: Bash", "powershell"],
])("with the tools of %s, %j grants %j", (host, frontmatter, names) => {
	expect(fromFile(frontmatter, HOSTS[host])).toBe(names);
});

test.each([
	["tools: Read, Bash(git log:*)", "read bash", "read"],
	['permission: {edit: {"**/*.env*": deny}}', "read bash edit write", "read bash"],
	["permission: ask", "read bash edit write", ""],
	["tools: Read(docs/**), Grep", "read grep", ""],
	['permission: {"*": {"*": deny, x: allow}, bash: deny}', "read edit write grep find ls", ""],
])("%j grants %j where rules are enforced, and %j elsewhere", (frontmatter, enforced, elsewhere) => {
	expect(fromFile(frontmatter, STOCK, ENFORCING)).toBe(enforced);
	expect(fromFile(frontmatter, STOCK)).toBe(elsewhere);
});

test("a tool that stands in for one with conditions has them too", () => {
	expect(fromFile("tools: Edit(docs/**), Bash(ls)", HOSTS.usual)).toBe("");
	expect(fromFile("tools: Edit(docs/**), Bash(ls)", HOSTS.withRoles)).toBe("");
});

test("a script-only tool is declared to an agent that lists it and has no gateway", () => {
	const tools = [builtin("read"), extension("query", "db", { scriptOnly: true }), builtin("codemode")];
	const flags = (access: Partial<Agent>) =>
		workerTools(agent("a", access), config(), tools).map(({ scriptOnly }) => scriptOnly);
	expect(flags({ tools: ["read", "query"] })).toEqual([undefined, false]);
	expect(flags({ tools: ["query", "codemode"] })).toEqual([true, undefined]);
	expect(flags({ blockTools: ["codemode"] })).toEqual([undefined, true]);
});

const NAMES = ["read", "bash", "write", "grep", "delegate", "web_get"];
const matchers = fc.array(fc.constantFrom(...NAMES, "*", "w*"), { maxLength: 3 });
const registry = fc.uniqueArray(
	fc.record({ name: fc.constantFrom(...NAMES), enabled: fc.boolean(), builtin: fc.boolean() }),
	{ selector: ({ name }) => name },
);

test.prop([registry, fc.option(matchers, { nil: undefined }), matchers, matchers])(
	"a worker gets exactly the enabled tools that its agent lists and nothing bars, searching aside",
	(tools, listed, blockTools, childBlockedTools) => {
		const among = (list: string[], name: string) => list.some((matcher) => globMatches(matcher, name));
		const allowed = tools.filter(
			({ name }) => among(listed ?? ["*"], name) && !among(["delegate", ...blockTools, ...childBlockedTools], name),
		);
		const got = workerTools(agent("a", { tools: listed, blockTools }), config({ childBlockedTools }), tools);
		expect(got.filter(({ enabled }) => enabled)).toEqual(allowed.filter(({ enabled }) => enabled));
		expect(
			got.filter((tool) => !tool.enabled && !(tool.name === "grep" && tool.builtin && allowed.includes(tool))),
		).toEqual([]);
	},
);

test.each([
	[["read", "MCP__db__query"], true],
	[["mcp__db__*"], true],
	[["mcp__*"], true],
	[["ext:mcp"], true],
	[["mcp__other__*"], false],
	[["mcp"], false],
	[undefined, false],
])("whether an agent that lists %j waits for the server mcp__db is %s", (tools, waits) => {
	expect(mustAwait(agent("a", { tools }), [builtin("read")], "mcp__db")).toBe(waits);
	expect(mustAwait(agent("a", { tools }), [builtin("read"), builtin("codemode")], "mcp__db")).toBe(false);
});

test("a refusal names the tool", () => {
	expect(notPermitted("bash")).toBe("bash is not among this agent's tools.");
});

test("a tool that the rules deny for every call is not granted, even where rules are enforced", () => {
	const rules = [[{ tools: ["bash"], dialect: "opencode", verdict: "deny" }]];
	expect(namesOf(workerTools(agent("a", { tools: ["bash"], rules }), config(), STOCK, ENFORCING))).toEqual([]);
});

test("a read-only agent does not get an extension's writer by naming it", () => {
	expect(granted({ readOnly: true, tools: ["write"] }, replacing(extension("write")))).toBe("");
});

test("a writer of another name stands in only for a writer that the host lacks", () => {
	const writeFile = extension("write_file", "host", { role: "write" });
	expect(granted({ tools: ["edit"] }, [writeFile])).toBe("write_file");
	expect(granted({ tools: ["bash"] }, [writeFile])).toBe("");
	expect(granted({ tools: ["edit"] }, [writeFile, builtin("edit", { enabled: false })])).toBe("");
});
