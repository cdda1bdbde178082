import { expect, test } from "vitest";
import { keyIn, manifestOf, runOfHeldKey } from "../../../../src/core/changes/store/checkpoint.ts";
import * as Names from "../../../../src/core/changes/store/names.ts";

const UUID = "0123abcd-0000-4000-8000-00000000cdef";

test("what is on users' disks keeps its names", () => {
	const { OWNER_FILE, USED_BY_FILE, IN_USE_FILE, RECOVERING_FILE, WATCHER_PREFIX, MARKS } = Names;
	expect([OWNER_FILE, USED_BY_FILE, IN_USE_FILE, RECOVERING_FILE, WATCHER_PREFIX, ...MARKS].join(" ")).toBe(
		"owner.json used-by in-use recovering watch- held kept-for discarded finished redone forked",
	);
});

test.each([
	[Names.workingName(42, UUID), "working-42-0123abcd"],
	[Names.unsavedName("id", true), "unsaved"],
	[Names.unsavedName("id", false), "unsaved-id"],
	[Names.unappliedName("0123abcdef"), "conversation-0123abcd"],
	[keyIn("c", "run-1-2"), "c/run-1-2"],
])("a name is made as %s", (name, expected) => expect(name).toBe(expected));

test.each([
	["working-42-0123abcd", 42],
	["not-working-42-0", undefined],
	["checkpoints", undefined],
])("the folder %s belongs to process %s", (name, pid) => expect(Names.pidOf(name)).toBe(pid));

const TEMPORARY = `/tmp/${Names.temporaryName(UUID)}`;
test.each([
	[`${TEMPORARY}/conversations/unsaved`, TEMPORARY],
	[`C:\\T\\pi-orchestrator-${UUID}\\conversations\\unsaved`, `C:\\T\\pi-orchestrator-${UUID}`],
	[`${TEMPORARY}/conversations/unsaved-id`, undefined],
	["/home/me/conversations/unsaved", undefined],
])("the temporary folder around %s is %s", (folder, expected) => expect(Names.temporaryAround(folder)).toBe(expected));

test("checkpoints are picked by all of the marks that are asked for", () => {
	const listed = [
		{ key: "a", marks: ["held"] },
		{ key: "b", marks: ["held", "kept-for", "discarded"] },
	];
	expect(Names.keysMarked(listed, "held", "kept-for")).toEqual(["b"]);
});

test("the key of held work names its run", () =>
	expect(runOfHeldKey("unsaved-a-b/held-12-345")).toEqual({ id: "12", startedAt: 345 }));

test("a manifest says which format it has", () => expect(manifestOf({ since: 1 })).toBe('{"version":2,"since":1}'));
