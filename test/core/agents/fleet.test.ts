import { test } from "@fast-check/vitest";
import * as fc from "fast-check";
import { expect } from "vitest";
import {
	assembleFleet,
	distrusted,
	findAgent,
	isAgentFileName,
	mayHoldAgents,
	projectLevels,
	tooManyEntries,
} from "../../../src/core/agents/fleet.ts";

const good = (file, name, more) => ({ file, agent: { name, file, description: "", prompt: "", ...more } });
const bad = (file, name) => ({ file, name, error: "It is bad." });

test("the first file of a name wins, in any case and accent form, and agents are sorted", () => {
	const files = [good("1", "z"), good("2", "café"), good("3", "CAFE\u0301"), good("4", "Café")];
	expect(assembleFleet(files)).toEqual({
		agents: [files[1].agent, files[0].agent],
		disabled: [],
		shadows: new Map(Object.entries({ 1: [], 2: ["3", "4"] })),
		problems: [],
	});
});

test("a disabled agent hides the one that it shadows", () => {
	const off = good("1", "a", { disabled: true });
	expect(assembleFleet([off, good("2", "a")])).toMatchObject({ agents: [], disabled: [off.agent] });
});

test("a bad file is named and keeps the agent that it shadows off", () => {
	const files = [bad("1", "a"), good("2", "a"), good("3", "b"), bad("4", "b"), bad("5", "c")];
	expect(assembleFleet(files, ["Earlier."])).toMatchObject({
		agents: [files[2].agent],
		problems: [
			"Earlier.",
			"Skipped 1: It is bad. Until it is fixed, 2 stays off too.",
			"Skipped 4: It is bad.",
			"Skipped 5: It is bad.",
		],
	});
});

test("documents are not agents, but agents may be named after them", () => {
	const agents = ["a.md", "A.MD", "readme-writer.md", "changelog.md", "my-readme.md", "CLAUDETTE.md"];
	const others = ["README.md", "readme.md", "Readme.fr.md", "README_zh.md", "AGENTS.md", "a.md.bak", "amd"];
	expect([...agents, ...others].filter(isAgentFileName)).toEqual(agents);
});

test("an untrusted folder is named with the way to trust it", () => {
	expect(distrusted("/a")).toBe(
		"/a is not read, because you have not trusted this project. Use /trust and restart, or pass --approve.",
	);
});

test.prop([fc.array(fc.tuple(fc.constantFrom(..."aAbc"), fc.constantFrom("good", "bad", "off")))])(
	"an agent is in the fleet exactly when its file is the first of its name, readable and on",
	(specs) => {
		const files = specs.map(([name, kind], at) =>
			kind === "bad" ? bad(`${at}`, name) : good(`${at}`, name, { disabled: kind === "off" }),
		);
		const isFirst = (at) => specs.findIndex(([name]) => name.toLowerCase() === specs[at][0].toLowerCase()) === at;
		const { agents, problems } = assembleFleet(files);
		const expected = files.filter((_, at) => isFirst(at) && specs[at][1] === "good").map(({ agent }) => agent);
		expect(new Set(agents)).toEqual(new Set(expected));
		expect(problems).toHaveLength(specs.filter(([, kind]) => kind === "bad").length);
	},
);

test("only the usual names of documents are passed over", () => {
	const agents = ["CLAUDE-md-writer.md", "AGENTS-updater.md", "CHANGELOG-keeper.md", "old-readme.md"];
	expect([...agents, "ReadMe.md", "README-ja.md", "CLAUDE.local.md"].filter(isAgentFileName)).toEqual(agents);
});

test("hidden entries and packages hold no agents", () => {
	expect([".git", "node_modules", "team", "a."].filter(mayHoldAgents)).toEqual(["team", "a."]);
});

test("an agent is found by its name, whatever its case or the spaces around it", () => {
	const agents = [{ name: "scout" }, { name: "Worker" }];
	expect(findAgent(agents, " WORKER ")).toBe(agents[1]);
	expect(findAgent(agents, "work")).toBeUndefined();
});

test("a folder that is too large is named with the limit", () => {
	expect(tooManyEntries("/a")).toBe("/a holds over 10000 entries.");
});

test("a name that only ends like a document's can be an agent's", () => {
	expect(isAgentFileName("write-README.md")).toBe(true);
});

test.each([
	["/a", ["/a/b", "/a"]],
	[undefined, ["/a/b"]],
])("with a repository at %s, the project's agents are looked for in %j", (top, expected) => {
	expect(projectLevels(["/a/b", "/a", "/"], (folder) => folder === top)).toEqual(expected);
});
