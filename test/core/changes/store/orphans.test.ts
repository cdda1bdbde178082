import { expect, test } from "vitest";
import * as Orphans from "../../../../src/core/changes/store/orphans.ts";

const SAVED = { sessionId: "s", sessionFile: "/f" };
const conversation = (more) => ({ folder: "/c/name", name: "name", owner: SAVED, working: [], ...more });
const ORPHAN = { folder: "/c/name", sessionId: "s", reference: "name" };
const UNSAVED = { owner: { sessionId: "s" } };

test("the working folders of ended processes go, unless they have runs to recover", () => {
	const working = [
		{ folder: "alive", isAlive: true, isInUse: false },
		{ folder: "crashed", isAlive: false, isInUse: true },
		{ folder: "dead", isAlive: false, isInUse: false },
	];
	expect(Orphans.deadWorkingFolders([conversation({ working })])).toEqual(["dead"]);
});

test.each([
	["whose file is missing", {}, [ORPHAN]],
	["whose file is missing, while its process goes on with another", { isOwnerAlive: true }, [ORPHAN]],
	["whose file is there", { hasItsFile: true }, []],
	["that a process is working in", { working: [{ isAlive: false }, { isAlive: true }] }, []],
	["that a process has crashed in", { working: [{ isAlive: false }] }, [ORPHAN]],
	["that is not saved and has ended", UNSAVED, [ORPHAN]],
	["that is not saved and is open", { ...UNSAVED, isOwnerAlive: true }, []],
	["that is not saved and may hold work", { ...UNSAVED, hasItsFile: true }, []],
])("a conversation %s is an orphan or not", (_, facts, orphans) =>
	expect(Orphans.orphanedConversations([conversation(facts)])).toEqual(orphans),
);

test("transcripts are kept by any file that is named for their session", () => {
	const files = ["2027_a.jsonl", "2027_b.jsonl.gz", "2027_xc.jsonl", "2027_", "d.jsonl"];
	expect(Orphans.idsWithoutFile(["a", "b", "c", "d"], files)).toEqual(["c", "d"]);
});

test.each([
	[["notes", "12_worker.jsonl"], [{ folder: "/t/s", sessionId: "s", reference: "s" }]],
	[["x12_worker.jsonl", "12_worker.jsonl.old", "ab_worker.jsonl"], []],
])("a folder with %j is ours to delete or not", (names, orphans) =>
	expect(Orphans.orphanedTranscripts("/t/s", "s", names)).toEqual(orphans),
);

test("the open conversation's data is told from that of others", () => {
	const other = { sessionId: "other" };
	expect(Orphans.splitOwn([other, ORPHAN], "s")).toEqual({ own: [ORPHAN], others: [other] });
});

test.each([
	[{ id: "s" }, "yes"],
	[{ id: "fork", parentSession: "/f" }, "if it refers to it"],
	[{ id: "other" }, "no"],
	[undefined, "no"],
])("a session file with the header %j uses an orphan: %s", (header, use) =>
	expect(Orphans.useOf(ORPHAN, header)).toBe(use),
);
