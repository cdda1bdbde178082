import { expect, test } from "vitest";
import {
	filesToAskAbout,
	isAnsweredBy,
	NOTHING_ASKED,
	pooledTitle,
	reduceAsking,
	unaskedNotice,
} from "../../../src/core/search/guard-question.ts";

const about = (name, more = {}) => ({
	extension: "guard",
	kind: "select",
	words: [`Read /app/src/${name}?`, `Always allow ${name}`],
	names: [`src/${name}`, name, `/app/src/${name}`] as const,
	...more,
});

test.each(["b.ts", "a", "ow", "(c+).ts"])("an answer holds for the same question about %s", (name) => {
	expect(isAnsweredBy(about("z"), [`src/${name}`], about(name))).toBe(true);
});

test("a name is taken out whole where another begins it", () => {
	const question = { ...about("a"), words: ["Read a/a?"], names: ["a", "a/a"] as const };
	expect(isAnsweredBy(about("z", { words: ["Read z?"] }), ["a"], question)).toBe(true);
});

test("it does not hold for a file that the dialog did not name", () => {
	expect(isAnsweredBy(about("z"), ["src/z"], about("b"))).toBe(false);
});

test.each([{ extension: "other" }, { kind: "confirm" }, { words: ["Send the key b?", "Always allow b"] }])(
	"it does not hold for a question with %j",
	(change) => {
		expect(isAnsweredBy(about("z"), ["src/b"], about("b", change))).toBe(false);
	},
);

test("the title names the files where there are several", () => {
	expect(pooledTitle("Read?", ["a"])).toBe("Read?");
	expect(pooledTitle("Read?", ["a", "b"])).toBe("Read?\nOne search: your answer holds for 2 files: a, b");
});

test("the user learns how many files were not asked about", () => {
	expect(unaskedNotice("3", 2)).toBe(
		"A search of run 3 asks only once, so a guard's other questions, about 2 files, were declined.",
	);
});

test.each([
	["confirm", ["b", "a"]],
	["custom", ["b"]],
	["editor", ["b"]],
])("a %s dialog is about %j", (kind, expected) => {
	expect(filesToAskAbout({ kind, names: ["b", "/p/b"] }, ["a", "b"])).toEqual(expected);
});

const after = (...events) =>
	events.reduce((asking, [type, file]) => reduceAsking(asking, { type, file }), NOTHING_ASKED);

test("a file is undecided while it is probed", () => {
	expect(after(["probing", "a"], ["probing", "b"], ["probing", "c"], ["probed", "b"])).toEqual({
		undecided: ["a", "c"],
		unasked: [],
	});
});

test("a file counts once, however many questions about it were declined", () => {
	expect(after(["declined", "a"], ["declined", "b"], ["declined", "a"])).toEqual({
		undecided: [],
		unasked: ["a", "b"],
	});
});
