import { test } from "@fast-check/vitest";
import * as fc from "fast-check";
import { expect } from "vitest";
import {
	pieces,
	shownOutput,
	shownText,
	shownValue,
	withoutMarks,
} from "../../../../src/core/ui/transcript/shown-text.ts";
import { awkwardText, times } from "../../support/builders.ts";

test.each([
	["", [""]],
	["abcd", ["abcd"]],
	["abcdefghi", ["abcd", "efgh", "i"]],
	["a\nb\ncdef", ["a\nb\n", "cdef"]],
	["abc😀d", ["abc", "😀d"]],
])("%j is cut at line breaks and between characters", (text, expected) => {
	expect(pieces(text, 4)).toEqual(expected);
});

test("text loses its escape codes", () => {
	expect(shownText("a\x1b[2Jb", 6)).toBe("ab");
});

test("long text loses its middle, and says how much", () => {
	expect(shownText("a\x07cdefg\x07i", 6)).toBe("ac\n[3 characters not shown]\ngi");
});

test("a cut leaves no half character", () => {
	expect(shownText("😀😀😀", 2).isWellFormed()).toBe(true);
});

test("a small value keeps its shape, without escape codes in keys or texts", () => {
	const value = { "a\x1b[1m": ["b\x1b]2;x\x07", 1, null, true, { c: undefined }] };
	expect(shownValue(value, 1000)).toStrictEqual({ a: ["b", 1, null, true, { c: undefined }] });
});

test("a path is kept even after a huge text", () => {
	const shown = shownValue({ content: "x".repeat(1e6), path: "src/a.ts" }, 1000);
	expect(shown.content).toMatch(/^x{480}\n\[999040 characters not shown\]\nx{480}$/);
	expect(shown.path).toBe("src/a.ts");
});

test("a long list ends where the room does", () => {
	expect(
		shownValue(
			times(1000, () => 0),
			1616,
		),
	).toHaveLength(100);
});

test("a list keeps twenty items after the room is used up", () => {
	expect(shownValue({ text: "x".repeat(9000), list: times(99, () => 0) }, 4000).list).toHaveLength(20);
});

test("a value that holds itself is cut off", () => {
	const loop = [];
	loop.push(loop);
	expect(JSON.stringify(shownValue(loop, 1000))).toBe("[[[[[[[[null]]]]]]]]");
});

test("a wide and deep value stays near the stated size", () => {
	const wide = times(6, () => 0).reduce((inner) => times(30, () => inner), "x".repeat(5000));
	expect(JSON.stringify(shownValue(wide, 1000)).length).toBeLessThan(2500);
});

test.prop([awkwardText, fc.integer({ min: 2, max: 300 })])(
	"shown text holds no control character but line breaks",
	(text, most) => {
		expect(shownText(text, most)).not.toMatch(/[^\P{Cc}\n]/u);
	},
);

test("a tool's output is drawn without its images' data or its escapes", () => {
	const content = [
		{ type: "image", data: "AAAA" },
		{ type: "text", text: "\x1b[31ma", data: "kept" },
	];
	expect(shownOutput({ content, details: { diff: "\x1b[31mb" }, durationMs: 5 }, 1000)).toEqual({
		content: [{ type: "image" }, { type: "text", text: "a", data: "kept" }],
		details: { diff: "b" },
		isError: false,
		durationMs: 5,
	});
});

test("a worker's rows lose the marks that pi jumps between", () => {
	expect(withoutMarks(["\x1b]133;A\x07a\x1b]133;C\x07"])).toEqual(["a"]);
});

test("a piece ends at its last line break", () => {
	expect(pieces("a\nbcd", 4)).toEqual(["a\n", "bcd"]);
});

test("a wide character in the middle of a piece does not shorten it", () => {
	expect(pieces("😀abc", 4)).toEqual(["😀ab", "c"]);
});

test("an object that holds itself is copied eight levels deep", () => {
	const loop = {};
	loop.a = loop;
	expect(JSON.stringify(shownValue(loop, 10_000))).toBe(`${'{"a":'.repeat(7)}{}${"}".repeat(7)}`);
});
