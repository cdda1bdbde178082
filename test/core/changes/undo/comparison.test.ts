import * as fc from "fast-check";
import { expect, test } from "vitest";
import {
	comparedFiles,
	comparisonRounds,
	diffArguments,
	lineCountsOf,
	simpleCounts,
} from "../../../../src/core/changes/undo/comparison.ts";
import { unsaved } from "../../../../src/core/changes/version.ts";
import { file, nameOf, step } from "../builders.ts";

test.each([
	["counts", "--numstat -z"],
	["patch", "--no-prefix"],
	[{ file: "out" }, "--no-prefix --binary --output=out"],
])("git is asked for %j", (comparison, flags) => {
	expect(diffArguments(comparison).join(" ")).toBe(`diff --no-index --no-renames ${flags} a b`);
});

test("each side that exists is compared, readable and inside its folder", () => {
	const steps = [step("../x", file("1", { mode: 0o111 }), "2"), step("new", null, "3")];
	expect(comparedFiles(steps, nameOf, "patch")).toEqual([
		["a/__/x", file("1", { mode: 0o711 })],
		["b/__/x", file("2")],
		["b/new", file("3")],
	]);
});

test.each([
	["patch", "file:aa"],
	[{ file: "out" }, "link:aa"],
])("a link stays one only in a patch that is to be applied (%#)", (comparison, id) => {
	expect(comparedFiles([step("l", { id: "link:aa", mode: 0 }, null)], nameOf, comparison)).toEqual([
		["a/l", { id, mode: 0o600 }],
	]);
});

test("line counts are given by path, for the files that git has counted", () => {
	const steps = [step("../x", "1", "2"), step("binary", "1", "2")];
	expect(lineCountsOf(steps, nameOf, "3\t4\t\0a/__/x\0b/__/x\0")).toEqual(new Map([["/p/../x", [3, 4]]]));
});

test("a file that someone else changed between two steps is compared in two rounds", () => {
	const [first, second, other] = [step("a", "1", "2"), step("a", "3", "4"), step("b", "1", "2")];
	expect(comparisonRounds([first, other, second, step("big", "1", unsaved("x"))])).toEqual([[first, other], [second]]);
});

test.each([
	["a new file", "", "a\nb\n", [2, 0]],
	["a deleted file", "a\nb", "", [0, 2]],
	["an added line", "a\n", "a\nb\n", [1, 0]],
	["a repeated line", "a\n", "a\na\n", [1, 0]],
	["a replaced block", "a\nb\nc\nd\n", "a\nx\nd\n", [1, 2]],
	["a last line that gains its end", "a\nbc", "a\nbc\n", [1, 1]],
	["other line ends", "a\nb\n", "a\r\nb\r\n", [2, 2]],
	["a blank line", "a\nb\n", "a\n\nb\n", [1, 0]],
])("%s is counted", (_, before, after, expected) => {
	expect(simpleCounts(before, after)).toEqual(expected);
});

test.each([
	["two blocks", "a\nb\nc\n", "x\nb\ny\n"],
	["a file that was binary", "a\0", "a"],
	["a file that has become binary", "a", "a\0"],
	["the same content", "a\n", "a\n"],
])("%s is left to git", (_, before, after) => {
	expect(simpleCounts(before, after)).toBeUndefined();
});

function keptLines([first, ...rest], others) {
	if (first === undefined) return 0;
	const place = others.indexOf(first);
	return Math.max(keptLines(rest, others), place < 0 ? 0 : 1 + keptLines(rest, others.slice(place + 1)));
}

test("a count is that of the shortest diff", () => {
	const lines = fc.array(fc.constantFrom("a\n", "b\n", "c\n", "\n"), { maxLength: 6 });
	fc.assert(
		fc.property(lines, lines, (before, after) => {
			const counts = simpleCounts(before.join(""), after.join(""));
			fc.pre(counts !== undefined);
			const kept = keptLines(before, after);
			expect(counts).toEqual([after.length - kept, before.length - kept]);
		}),
	);
});
