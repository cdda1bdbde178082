import { describe, expect, test } from "vitest";
import {
	decoded,
	linesHold,
	manifestIn,
	mayRecord,
	Owner,
	recordText,
	SessionHeader,
} from "../../../../src/core/changes/store/formats.ts";
import { toRecord } from "../../../../src/core/runs/records.ts";
import { RECORDED } from "../builders.ts";

test.each([
	[{ sessionId: "s", pid: 1 }, true],
	[{ sessionId: "s", pid: 1, sessionFile: "/f" }, true],
	[{ sessionId: "s", pid: 1, sessionFile: 2 }, false],
	[{ sessionId: "s" }, false],
])("%j is an owner: %s", (value, expected) => expect(Owner.is(value)).toBe(expected));

test.each([
	['{"id":"s","parentSession":"/f"}', { id: "s", parentSession: "/f" }],
	['{"id":"s","parentSession":1}', undefined],
	["{}", undefined],
	['{"id":', undefined],
])("the header %s is read as %j", (line, header) => expect(decoded(line, SessionHeader)).toEqual(header));

describe("a manifest", () => {
	test("is read", () => expect(manifestIn("/c/run-1", '{"id":"s"}', SessionHeader)).toEqual({ id: "s" }));
	test.each([
		["/c/run-1", undefined, "the saved files are gone. Only the latest 2,000 checkpoints and 1 GB are kept."],
		["/c/held-1", undefined, "this work is no longer held"],
		["/c/run-1", "", "/c/run-1 is damaged, or from a later release."],
	])("in %s that is %j says why it cannot be read", (folder, text, why) =>
		expect(() => manifestIn(folder, text, SessionHeader)).toThrow(why),
	);
});

describe("a session file", () => {
	const record = JSON.stringify({ type: "custom", customType: "orchestrator-run", data: toRecord(RECORDED) });
	test.each([
		[7999, false],
		[8000, true],
	])("that a coarse clock dates %i may record a run of 10000: %s", (writtenAt, expected) =>
		expect(mayRecord(writtenAt, { startedAt: 10_000 })).toBe(expected),
	);
	test("is searched for a run by its start", () => expect(recordText(RECORDED)).toBe('"startedAt":1'));
	test("holds work by a record among damaged lines", () =>
		expect(linesHold(["{", record, "null"], RECORDED)).toBe(true));
	test("holds nothing by a line that is cut off", () => expect(linesHold([record.slice(0, -1)], RECORDED)).toBe(false));
});
