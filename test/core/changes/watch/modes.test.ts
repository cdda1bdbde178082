import { expect, test } from "vitest";
import { ABSENT } from "../../../../src/core/changes/version.ts";
import { foldersAtRisk, isPrivate, withRealMode } from "../../../../src/core/changes/watch/modes.ts";
import { file } from "../builders.ts";

test.each([
	["grep -r form src", ["/p/src"], []],
	["rm -r src /tmp/x", ["/p/src", "/tmp/x"], ["/p/src"]],
	["find src -delete", ["/p/src"], ["/p/src"]],
	["rm -r src ..", ["/p/src", "/"], ["/p"]],
	["git ls-files | xargs rm", [], ["/p"]],
	["git switch test", ["/p/test"], ["/p"]],
	["git -C dir -c a=b checkout main; git log -- a", [], ["/p"]],
	["git checkout main -- a", ["/p/a"], []],
	["git merge-base a b", [], []],
])("before %s, with the paths %j, the modes in %j are read", (command, named, folders) => {
	expect(foldersAtRisk(command, named, "/p")).toEqual(folders);
});

test.each([
	[0o600, 0o644, true],
	[0o644, 0o755, false],
	[0o600, 0o600, false],
	[undefined, 0o644, false],
])("a file is private if it is less readable than a usual one (%#)", (mode, usual, expected) => {
	expect(isPrivate(mode, usual)).toBe(expected);
});

test.each([
	["was seen", 0o644, 0o664, ABSENT, { mode: 0o664 }],
	["was seen, and has changed", 0o644, 0o600, file("b"), { mode: 0o600 }],
	["the user has made private since", 0o644, 0o644, file("b", { mode: 0o600 }), { mode: 0o600 }],
	["was seen, if nothing else has changed", 0o644, 0o644, file("a", { mode: 0o600 }), { mode: 0o644 }],
	["it still has", 0o644, undefined, file("b", { mode: 0o600 }), { mode: 0o600 }],
	["it still has, as a script", 0o755, undefined, file("b", { mode: 0o700 }), { mode: 0o700 }],
	["git gives, if it was made executable", 0o644, 0o700, file("b", { mode: 0o700 }), { modeUnknown: true }],
	["git gives, if it is gone", 0o644, undefined, ABSENT, { modeUnknown: true }],
])("a file from git has the mode that %s", (_, mode, seen, now, expected) => {
	expect(withRealMode(file("a", { mode }), { file: seen, folders: [undefined, 0o750] }, now)).toEqual(
		file("a", { mode, folderModes: [0o700, 0o750], ...expected }),
	);
});

test.each([
	[[0o755], { folderModes: [0o755] }],
	[[undefined], { folderModes: [0o700], modeUnknown: true }],
])("a link has no mode, but its folders do (%#)", (folders, expected) => {
	const link = { id: "link:a", mode: 0 };
	expect(withRealMode(link, { folders }, file("b"))).toEqual({ ...link, ...expected });
});
