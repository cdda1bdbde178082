import { expect, test } from "vitest";
import { ABSENT } from "../../../../src/core/changes/version.ts";
import { foldersAtRisk, isPrivate, namesIn, withRealMode } from "../../../../src/core/changes/watch/modes.ts";
import { file } from "../builders.ts";

test.each([
	["rm a.js src/b;cat<a.js", ["rm", "a.js", "src/b", "cat"]],
	["rm src/x/*.js a?/b $file", ["rm", "src/x/", "."]],
	["rm *.log", ["rm", "."]],
	[`rm "a b" 'c d'`, ["rm", "a b", "a", "b", "c d", "c", "d"]],
	["rm a\\ b", ["rm", "a b", "a", "b"]],
	[`node -e "drop('a')"`, ["node", "-e", "drop('a')", "drop", "a"]],
	["cd  src && cd 'x y' && rm a/~ /b ~/c", ["src/x y/rm", "src/x y/a/~", "/b", "~/c"]],
	["cd src; cd /p; rm a", ["/p/rm", "/p/a"]],
	["abcd e", ["abcd", "e"]],
])("the command %s may name these paths", (command, names) => expect(namesIn(command)).toEqual(names));

test("only the first 1,000 names of a command count", () => {
	expect(namesIn(Array.from({ length: 1001 }, (_, index) => index).join(" "))).toHaveLength(1000);
});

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
