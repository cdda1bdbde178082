import { test } from "@fast-check/vitest";
import * as fc from "fast-check";
import * as E from "fp-ts/lib/Either.js";
import { expect } from "vitest";
import { chooseModel, modelName, noSuchModel, usableAmong } from "../../../src/core/agents/models.ts";
import { defaultConfig } from "../../../src/core/config/config.ts";

const KNOWN = {
	all: {
		"a/b": { model: "a/b", usable: true },
		"a/b:max": { model: "a/b", thinking: "max", usable: true },
		"c/d": { model: "c/d", usable: true },
		locked: { model: "x/locked", usable: false },
		sonnet: { model: "x/sonnet", usable: false },
	},
	usable: { sonnet: { model: "a/sonnet-9", usable: true } },
};
const models = {
	parent: { model: "p/main", thinking: "low" },
	find: (name, among) => KNOWN[among][name.toLowerCase()] ?? "Not found.",
};
const choose = ({ overrides = {}, asked, ...agent }) =>
	chooseModel({ name: "Scout", ...agent }, { ...defaultConfig, modelOverrides: overrides }, models, asked);
const FIX = " Change it in the agent's file or with modelOverrides.";

test.each([
	[{}, "p/main", "low"],
	[{ model: " Inherit ", thinking: "off" }, "p/main", "off"],
	[{ model: "inherit:XHigh", thinking: "off" }, "p/main", "xhigh"],
	[{ model: "a/b" }, "a/b", "low"],
	[{ model: "a/b", thinking: "high" }, "a/b", "high"],
	[{ model: "a/b:max", thinking: "high" }, "a/b", "max"],
	[{ model: "Sonnet" }, "a/sonnet-9", "low"],
	[{ model: "gone", overrides: { other: "a/b", " scout ": "c/d" } }, "c/d", "low"],
	[{ overrides: { "*": "c/d" } }, "c/d", "low"],
	[{ overrides: { "*": "c/d", scout: "a/b" } }, "a/b", "low"],
	[{ model: "a/b", overrides: { "*": "c/d" } }, "a/b", "low"],
	[{ model: "inherit", overrides: { "*": "c/d" } }, "p/main", "low"],
	[{ model: "gone", overrides: { scout: "inherit" } }, "p/main", "low"],
	[{ model: "gone", overrides: { scout: "c/d" }, asked: "a/b" }, "a/b", "low"],
])("%j runs on %s", (given, model, thinking) =>
	expect(choose(given)).toEqual(E.right({ model, thinking, inherited: model === "p/main" || undefined })),
);

test.each(["opus", "haiku"])("an absent %s falls back to the parent's model, and says so", (family) => {
	const note = `no ${family} model is available, so it runs on p/main`;
	expect(choose({ model: `${family}:high` })).toEqual(
		E.right({ model: "p/main", thinking: "high", inherited: true, note }),
	);
});

test.each([
	[{ model: "gone" }, "gone", `Not found.${FIX}`],
	[{ model: "locked" }, "locked", `There are no credentials for x/locked.${FIX}`],
	[{ model: "inherit:hihg" }, "inherit:hihg", `Not found.${FIX}`],
	[{ model: "opus:hihg" }, "opus:hihg", `Not found.${FIX}`],
	[{ asked: "opus" }, "opus", "Not found."],
])("%j is an error that names the model", (given, name, cause) => {
	expect(choose(given)).toEqual(E.left(`Model "${name}" for Scout is not available. ${cause}`));
});

test.prop([fc.string()])("a pin that is not found never runs on another model", (id) => {
	expect(choose({ model: `vendor/${id}` })._tag).toBe("Left");
});

test.each([
	["gpt-4o", "a/gpt-4o-mini", false],
	["4o", "a/gpt-4o", false],
	["big-4", "a/big-4-5", false],
	["big", "a/big-20250101-mini", false],
	["big-4", "a/big-4-20250101", true],
	["A/Big", "a/big-latest", true],
	["Big 4.5", "a/big-4-5", true],
	["a/sonnet", "a/sonnet-9", true],
	["ollama/llama3.1", "ollama/llama3.1:latest", true],
	["1", "ollama/llama3.1", false],
	["deep", "a/deep-v3", false],
	["router/big-4.5", "router/vendor/big-4.5", true],
	["big-4", "cloud/us.vendor.big-4-20250101-v1:0", true],
	["cloud/vendor.big-4-20250101", "cloud/us.vendor.big-4-20250101-v1:0", true],
	["big-4", "cloud/us.vendor.big-4-v1", true],
	["big:high", "a/big:high", true],
])("%s, which pi resolves to %s, is taken: %s", (name, model, taken) => {
	const near = { ...models, find: () => ({ model, usable: true }) };
	expect(chooseModel({ name: "a" }, defaultConfig, near, name)).toEqual(
		taken ? E.right({ model, thinking: "low" }) : E.left(expect.stringContaining(`The nearest is ${model}.`)),
	);
});

test.each([
	["sonnet", ["p", "z"], "p/sonnet-1"],
	["sonnet", ["z"], "z/sonnet-1"],
	["z/sonnet", ["p", "z"], "z/sonnet-1"],
])("%s, which %j offer, runs on %s", (name, providers, model) => {
	const find = (_, among, provider = "z") =>
		among === "usable" && providers.includes(provider) ? { model: `${provider}/sonnet-1`, usable: true } : "None.";
	expect(chooseModel({ name: "a", model: name }, defaultConfig, { ...models, find }).right.model).toBe(model);
});

test.each([
	[{ model: "a/b" }, "medium"],
	[{ model: "a/b", thinking: "off" }, "off"],
	[{ model: "a/b:max" }, "max"],
	[{}, "low"],
])("with a thinking level set for each model, %j thinks at %s", (fields, thinking) => {
	const chosen = chooseModel({ name: "a", ...fields }, defaultConfig, { ...models, thinkingFor: () => "medium" });
	expect(chosen.right.thinking).toBe(thinking);
});

test("the parent's model can be named although the registry does not have it", () => {
	expect(choose({ asked: "p/main" })).toEqual(E.right({ model: "p/main", thinking: "low" }));
});

test("a model is named by its provider and id", () => {
	expect(modelName({ provider: "p", id: "a/b" })).toBe("p/a/b");
	expect(modelName(undefined)).toBe("undefined/undefined");
	expect(noSuchModel("p", "x")).toBe("p has no model x.");
});

test("a usable model has credentials, and is of the provider that was asked for", () => {
	const [a, b, c] = ["a", "b", "c"].map((provider) => ({ provider }));
	const hasCredentials = (provider) => provider !== "c";
	expect(usableAmong([a, b, c], hasCredentials)).toEqual([a, b]);
	expect(usableAmong([a, b, c], hasCredentials, "b")).toEqual([b]);
});

test.each([
	["a/b-v12:34", true],
	["a/b-20250101-v12:34", true],
	["a/b-v1:0-mini", false],
	["a/b-latest-mini", false],
])("%s is the model a/b: %s", (model, expected) => {
	const found = chooseModel({ name: "x", model: "a/b" }, defaultConfig, {
		...models,
		find: () => ({ model, usable: true }),
	});
	expect(E.isRight(found)).toBe(expected);
});
