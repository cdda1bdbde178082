import { expect, test } from "vitest";
import { onlyReads } from "../../../src/core/tools/roles.ts";
import { areSameTools, byName } from "../../../src/core/tools/tool.ts";
import { builtin, extension } from "../support/builders.ts";

test("reading, searching and reaching other tools change nothing", () => {
	const names = ["read", "grep", "find", "ls", "codemode", "tool_search"];
	expect([...names, "deploy", "bash"].filter((name) => onlyReads(builtin(name)))).toEqual(names);
});

test("an author's word that a tool only reads is taken, except for shells and writers", () => {
	const names = ["lookup", "bash", "powershell", "edit", "write"];
	expect(names.filter((name) => onlyReads(extension(name, "acme", { readOnly: true })))).toEqual(["lookup"]);
});

test("names sort by code unit, whatever the locale", () => {
	expect(["B", "a", "b"].map((name) => byName({ name }, { name: "a" }))).toEqual([-1, 0, 1]);
});

const FULL = {
	name: "todo",
	description: "A list.",
	role: "read",
	enabled: true,
	builtin: false,
	owner: ["acme"],
	scriptOnly: false,
	modelOnly: false,
	readOnly: true,
};

test("two lists of equal tools are the same", () => {
	expect(areSameTools([FULL, builtin("ls")], structuredClone([FULL, builtin("ls")]))).toBe(true);
});

test.each(Object.keys(FULL))("a list differs where one tool's %s does", (field) => {
	expect(areSameTools([FULL, FULL], [FULL, { ...FULL, [field]: ["other"] }])).toBe(false);
});

test("a list differs from its own start", () => {
	expect(areSameTools([FULL], [FULL, FULL])).toBe(false);
});
