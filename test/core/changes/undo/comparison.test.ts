import { expect, test } from "vitest";
import { comparedFiles, diffArguments, lineCountsOf } from "../../../../src/core/changes/undo/comparison.ts";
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
