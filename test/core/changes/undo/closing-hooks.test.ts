import { expect, test } from "vitest";
import {
	hookSteps,
	isLastMessage,
	mayHaveChanged,
	reduceNoted,
	withoutFilesOf,
} from "../../../../src/core/changes/undo/closing-hooks.ts";
import { file, step } from "../builders.ts";

const noted = (name, key, now) => ({ path: `/p/${name}`, key, version: file("1"), now: now && file(now) });

test("a file that two runs changed is noted for the later", () => {
	const files = [noted("a", "first"), noted("b", "first"), noted("a", "second")];
	expect(reduceNoted([noted("c", "old")], { type: "noted", files })).toEqual([files[2], files[1]]);
});

test("noted files are forgotten", () => expect(reduceNoted([noted("a", "k")], { type: "cleared" })).toEqual([]));

test.each([
	[{ role: "assistant", stopReason: "stop" }, true],
	[{ role: "assistant", stopReason: "toolUse" }, false],
	[{ role: "user" }, false],
])("%j may be the last message of a prompt: %s", (message, expected) => expect(isLastMessage(message)).toBe(expected));

const STATS = { ino: 1n, size: 2n, mtimeNs: 3n, ctimeNs: 4n };
test.each([
	["has the same stamp", { stamp: "1:2:3:4" }, STATS, false],
	["has another stamp", { stamp: "1:2:3:5" }, STATS, true],
	["was read just after a write", { stamp: "1:2:3:4", recent: true }, STATS, true],
	["is gone", { stamp: "1:2:3:4" }, undefined, true],
	["is still missing", {}, undefined, false],
])("a file that %s (%j) is read again or not", (_, version, stats, expected) =>
	expect(mayHaveChanged({ version }, stats)).toBe(expected),
);

test("what hooks changed is added to each file's checkpoint, as a change in doubt", () => {
	const files = [noted("a", "one", "2"), noted("b", "two", "2"), noted("c", "one", "3"), noted("d", "three", "1")];
	const byHook = (name, after) => step(name, "1", after, { author: "hook", at: 7, doubtful: true });
	expect([...hookSteps(files, 7)]).toEqual([
		["one", [byHook("a", "2"), byHook("c", "3")]],
		["two", [byHook("b", "2")]],
	]);
});

test("a file that a live run has changed is left to that run", () => {
	expect(withoutFilesOf([{ path: "/p/a" }, { path: "/p/b" }], [step("a", "1", "2")])).toEqual([{ path: "/p/b" }]);
});
