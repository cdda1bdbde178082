import { test } from "@fast-check/vitest";
import * as fc from "fast-check";
import * as E from "fp-ts/lib/Either.js";
import { expect } from "vitest";
import { defaultConfig } from "../../src/core/config.ts";
import { chooseModel } from "../../src/core/models.ts";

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
	[{ model: "gone", overrides: { scout: "inherit" } }, "p/main", "low"],
	[{ model: "gone", overrides: { scout: "c/d" }, asked: "a/b" }, "a/b", "low"],
])("%j runs on %s", (given, model, thinking) => expect(choose(given)).toEqual(E.right({ model, thinking })));

test.each(["opus", "haiku"])("an absent %s falls back to the parent's model, and says so", (family) => {
	const note = `no ${family} model is available, so it runs on p/main`;
	expect(choose({ model: `${family}:high` })).toEqual(E.right({ model: "p/main", thinking: "high", note }));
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
