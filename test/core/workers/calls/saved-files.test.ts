import { expect, test } from "vitest";
import { isAmongSavedFiles } from "../../../../src/core/workers/calls/saved-files.ts";

test.each([
	["/data/unapplied/conversation-0123abcd/1.patch", true],
	["C:\\data\\unapplied\\conversation-0123abcd\\1.patch", true],
	["/app/unapplied/conversation-settings/a.ts", false],
])("%s is among the saved files: %s", (path, expected) => {
	expect(isAmongSavedFiles(path)).toBe(expected);
});
