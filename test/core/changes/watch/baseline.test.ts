import { expect, test } from "vitest";
import {
	areFew,
	fitWhole,
	gitFolderFiles,
	isIndexFile,
	isLargeIndex,
} from "../../../../src/core/changes/watch/baseline.ts";
import { isLargeIgnoredFolder, MB } from "../../../../src/core/changes/watch/coverage.ts";
import { baselineConfig, NO_CONVERSIONS } from "../../../../src/core/changes/watch/git-input.ts";

test("an index is large above 1 MB", () => expect([MB, MB + 1].filter(isLargeIndex)).toEqual([MB + 1]));

test.each([
	[Array(2000), true],
	[Array(2001), false],
	[undefined, false],
])("up to 2,000 files are few (%#)", (names, expected) => expect(areFew(names)).toBe(expected));

test.each([
	[[63 * MB, MB], true],
	[[64 * MB, 1], false],
])("up to 64 MB are saved whole (%#)", (sizes, expected) => expect(fitWhole(sizes)).toBe(expected));

test("an index is copied with its shared parts", () => {
	expect(["index", "index.lock", "sharedindex.ab", "HEAD"].filter(isIndexFile)).toEqual(["index", "sharedindex.ab"]);
});

test.each([
	["abc", true, "linux", "abc\n", true],
	["abc", false, "linux", "ref: refs/heads/none\n", true],
	[undefined, true, "win32", "ref: refs/heads/none\n", false],
])("a git folder names the user's commit only if it borrows (%#)", (head, borrows, platform, HEAD, hasModes) => {
	expect(gitFolderFiles({ head, objectFormat: "sha1" }, borrows, platform)).toEqual({
		HEAD,
		config: baselineConfig("sha1", hasModes),
		"info/attributes": NO_CONVERSIONS,
	});
});

test.each([
	[200, 200, 8 * MB, false],
	[201, 1, 0, true],
	[1, 201, 0, true],
	[1, 1, 8 * MB + 1, true],
])("an ignored folder of %i files, %i folders and %i bytes is large: %s", (files, folders, bytes, expected) => {
	expect(isLargeIgnoredFolder(files, folders, bytes)).toBe(expected);
});
