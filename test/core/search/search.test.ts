import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
	asShown,
	inGroups,
	isEnough,
	linesToPrint,
	mayRevealTooMuch,
	pageOf,
	spellingsOf,
} from "../../../src/core/search/search.ts";
import { agent, builtin, extension, STOCK } from "../support/builders.ts";
import { disk } from "../workers/disk.ts";

const search = (more = {}) => ({ pattern: "KEY", context: 0, limit: 100, ...more });
const line = (text, more = {}) => ({ file: "a", number: 11, text, isMatch: true, ...more });

describe("a page", () => {
	const page = (more) => pageOf({ first: 10, shown: "a\r\nb\rc\r", isUntouched: false, ...more });

	test("that nothing touched reaches as far as the reader says", () => {
		expect(page({ isUntouched: true })).toEqual({ first: 10, last: Infinity });
		expect(page({ isUntouched: true, linesGiven: 5 })).toEqual({ first: 10, last: 14 });
	});

	test("that was changed keeps its lines", () => {
		expect(page({})).toEqual({ first: 10, last: Infinity, shown: ["a", "b\rc"] });
	});

	test("whose first line is too long to read shows nothing of it", () => {
		expect(page({ isUntouched: true, linesGiven: 0 })).toEqual({ first: 10, last: 10, shown: [] });
	});

	test("that is long ends before any notice, unless the reader says where", () => {
		expect(page({ shown: "\n".repeat(99) }).last).toBe(Infinity);
		expect(page({ shown: "\n".repeat(100) }).last).toBe(106);
		expect(page({ shown: "\n".repeat(100), linesGiven: 99 }).last).toBe(108);
	});
});

describe("a found line", () => {
	const shownAs = (found, shown, more?) => asShown(found, { first: 10, last: Infinity, shown }, search(more));

	test.each([[undefined], [["", "KEY=1"]], [["", "11| KEY=1"]], [["a note", "", "KEY=1"]], [["KEY=1"]]])(
		"stays where the page is %j",
		(shown) => {
			expect(shownAs(line("KEY=1"), shown, { pattern: "=." })).toEqual(line("KEY=1"));
		},
	);

	test("goes where the page has nothing in its place", () => {
		expect(shownAs(line("KEY=1"), ["(hidden)"])).toBeUndefined();
	});

	test("that is blank stays only in its own place", () => {
		expect(shownAs(line(" "), ["", " "])).toEqual(line(" "));
		expect(shownAs(line(" "), [" "])).toBeUndefined();
	});

	test.each([
		[{ pattern: "KEY" }, true],
		[{ pattern: "nothing|KEY =" }, true],
		[{ pattern: "key", ignoreCase: true }, true],
		[{ pattern: "= .", literal: true }, true],
		[{ pattern: "key" }, false],
		[{ pattern: "hunter" }, false],
		[{ pattern: "x|KEY", literal: true }, false],
		[{ pattern: "= ." }, false],
		[{ pattern: ".|KEY" }, false],
		[{ pattern: "KEY|." }, false],
	])("that was redacted is a match for %j: %s", (more, isMatch) => {
		expect(shownAs(line("KEY = .hunter"), ["", "KEY = .***"], more)).toEqual(line("KEY = .***", { isMatch }));
	});

	test("that was replaced whole, or was only context, is no match", () => {
		expect(shownAs(line("KEY"), ["", "***"], { pattern: "KEY|" })?.isMatch).toBe(false);
		expect(shownAs(line("KEY=1", { isMatch: false }), ["", "KEY=*"])?.isMatch).toBe(false);
	});
});

test("the printed lines are the first matches and what is near them in their files", () => {
	const files = fc.array(fc.array(fc.boolean()), { maxLength: 3 });
	const property = fc.property(files, fc.integer({ min: 1, max: 5 }), fc.nat(3), (marks, limit, context) => {
		const found = marks.flatMap((lines, file) => lines.map((isMatch, number) => line("", { file, number, isMatch })));
		const matches = found.filter(({ isMatch }) => isMatch);
		const first = matches.slice(0, limit);
		const near = found.filter((one) =>
			first.some(({ file, number }) => file === one.file && Math.abs(number - one.number) <= context),
		);
		expect(linesToPrint(found, search({ limit, context }))).toEqual({
			lines: near.map((one) => ({ ...one, isMatch: first.includes(one) })),
			hasMore: matches.length > limit,
		});
	});
	fc.assert(property, { numRuns: 300 });
});

test("a search goes on until a match lies beyond the last one's context", () => {
	expect(isEnough(5, search({ limit: 3, context: 2 }))).toBe(false);
	expect(isEnough(6, search({ limit: 3, context: 2 }))).toBe(true);
});

test.each([
	["/app/a~", false, ["a~"]],
	["/app/a", true, ["a", "/app/a"]],
	["/app/~", false, ["./~"]],
	["/app/link/a", false, ["link/a", "secret/a"]],
	["/etc/a", true, ["/etc/a"]],
	["/copy/a", true, ["a", "/app/a"]],
])("%s, asked for by a full path: %s, is put to the guards as %j", (path, wasRooted, spellings) => {
	const places = { projectPath: (full) => full.replace("/copy", "/app") };
	expect(spellingsOf(path, { home: "/app", wasRooted }, places, disk({ "/app/link": "/app/secret" }))).toEqual(
		spellings,
	);
});

test.each([
	["grep", {}, STOCK, [], false],
	["ls", { rules: [] }, STOCK, [], true],
	["grep", {}, [builtin("bash"), extension("read")], [], true],
	["ls", {}, [extension("read")], [], false],
	["grep", {}, STOCK, [{ builtin: false, events: ["input", "tool_result"] }], true],
	["grep", {}, STOCK, [{ builtin: false, events: ["input"] }], false],
	["grep", {}, STOCK, [{ builtin: true, events: ["tool_call"] }], false],
])(
	"a search is held to read only where something could hide a file (%#)",
	(name, more, tools, extensions, expected) => {
		expect(mayRevealTooMuch(builtin(name), agent("a", more), tools, extensions)).toBe(expected);
	},
);

test.each([
	[0, []],
	[200, [200]],
	[401, [200, 200, 1]],
])("%d files are put to the hooks in groups of %j", (amount, sizes) => {
	const files = Array.from({ length: amount }, (_, index) => `${index}`);
	expect([...inGroups(files)].map(({ length }) => length)).toEqual(sizes);
	expect([...inGroups(files)].flat()).toEqual(files);
});
