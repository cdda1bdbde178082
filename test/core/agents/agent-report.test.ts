import { expect, test } from "vitest";
import { agentReport } from "../../../src/core/agents/agent-report.ts";
import { agent, extension, MODELS, STOCK, situation, times } from "../support/builders.ts";

const MODEL = "  model: p/parent, thinking low";
const fleet = { shadows: new Map([["/user/a.md", ["/project/a.md", "/builtin/a.md"]]]) };
const report = (more, tools = STOCK, models = MODELS) =>
	agentReport(agent("a", more), { situation: situation({ tools }), fleet, models });

test("an agent without settings has its model and its tools", () => {
	expect(report({})).toEqual(["a: given in code", MODEL, "  tools: read, bash, edit, write"]);
});

test("every setting of an agent has its line", () => {
	const rules = [
		{ tools: ["read"], dialect: "opencode", verdict: "ask" },
		{ tools: ["edit", "write"], pattern: "*.env\n", dialect: "opencode", verdict: "deny" },
	];
	const settings = {
		file: "/user/a.md",
		disabled: true,
		tools: ["read", "fetch"],
		blockTools: ["bash", "deploy"],
		rules: [rules],
		skills: ["house\nstyle", "tests"],
		readOnly: true,
		isolate: "hold",
		inheritContext: false,
		notes: ["It has a note."],
		ignored: ["color"],
	};
	expect(report(settings)).toEqual([
		"a (disabled): /user/a.md",
		"  shadows: /project/a.md, /builtin/a.md",
		MODEL,
		"  tools: read",
		"  rules (the last match decides):",
		"    ask read",
		"    deny edit, write: *.env",
		"  skills: house style, tests",
		"  match nothing: fetch",
		"  denied, but match nothing: deploy",
		"  ignored fields: color",
		"  note: a shell cannot be held to reading, so a read-only agent has none.",
		"  note: it works in a private copy, and its changes are held.",
		"  note: it gets its task and nothing of the conversation.",
		"  note: It has a note.",
	]);
});

test.each([
	["opus", "p/parent, thinking off (no opus model is available, so it runs on p/parent)"],
	[
		"q/gone",
		`Model "q/gone" for a is not available. No such model. Change it in the agent's file or with modelOverrides.`,
	],
])("the model %s is explained", (model, expected) => {
	expect(report({ model }, STOCK, { ...MODELS, parent: { model: "p/parent" } })[1]).toBe(`  model: ${expected}`);
});

test("an agent without tools is said to have none, and tools past forty are counted", () => {
	expect(report({ tools: [] })[2]).toBe("  tools: none");
	expect(
		report(
			{},
			times(42, (index) => extension(`t${index}`)),
		)[2],
	).toMatch(/ t39, 2 more$/);
});

test("search tools that depend on an extension's reader are listed apart", () => {
	const tools = STOCK.map((tool) => (tool.name === "read" ? extension("read") : tool));
	expect(report({ tools: ["read", "grep"] }, tools).slice(2)).toEqual([
		"  tools: read",
		"  also, if the extension's read tool reads local files: grep",
	]);
});
