import { expect, test } from "vitest";
import { transcriptNotSaved } from "../../../src/core/workers/sentences.ts";
import { newTranscriptFile, reduceTranscriptFile } from "../../../src/core/workers/transcript-file.ts";

const GREW = { type: "grew" };
const CLOSED = { type: "closed" };
const FAILED = { type: "failed", error: "full" };
const appended = (entries) => ({ type: "appended", entries });
const lastStep = (path, ...events) =>
	events.reduce(({ state }, event) => reduceTranscriptFile(state, event), { state: newTranscriptFile(path) });

test.each([
	["only new entries are written", "t", [appended(2), appended(3), GREW], [{ type: "append", path: "t", from: 5 }]],
	["nothing is written without a file", undefined, [GREW], []],
	["nothing is written after a failure", "t", [FAILED, GREW], []],
	["a whole file frees the memory", "t", [CLOSED], [{ type: "release", isOnDisk: true }]],
	["a session without a file is kept", undefined, [CLOSED], [{ type: "release", isOnDisk: false }]],
	["a session whose file is incomplete is kept", "t", [FAILED, CLOSED], [{ type: "release", isOnDisk: false }]],
])("%s", (_, path, events, effects) => {
	expect(lastStep(path, ...events).effects).toEqual(effects);
});

test("a failure leaves a note for the receipt", () => {
	expect(lastStep("t", FAILED).state.failure).toBe(transcriptNotSaved("full"));
});

test("a transcript is open until it is closed", () => {
	expect(lastStep("t", GREW).state.isClosed).toBe(false);
	expect(lastStep("t", CLOSED).state.isClosed).toBe(true);
});
