import { expect, test } from "vitest";
import { receiptBlock } from "../../../../src/core/ui/transcript/blocks.ts";
import { blocksRead, isWorthReading, newReading, reduceReading } from "../../../../src/core/ui/transcript/reading.ts";
import { live, run } from "../../support/builders.ts";

const LIVE = live(1);
const entry = (message, at = 1000) => ({ type: "message", at, message });
const user = (content) => entry({ role: "user", content });
const reply = (text, at) => entry({ role: "assistant", content: [{ type: "text", text }] }, at);
const read = (extent, ...batches) =>
	batches.reduce((reading, entries) => reduceReading(reading, { run: LIVE.run, entries }), newReading(extent));
const texts = (blocks) => blocks.map(({ text }) => text);

test("messages and compactions become blocks, and other entries are only counted", () => {
	const others = [{ type: "model_change" }, entry({ role: "custom", content: "note" })];
	const reading = read("whole", [user([{ type: "text", text: "Fix" }]), ...others], [{ type: "compaction" }]);
	expect(texts(reading.settled)).toEqual(["Fix", "[context compacted]"]);
	expect(reading.entriesRead).toBe(4);
});

test("a call gets a result that is read later", () => {
	const call = entry({ role: "assistant", content: [{ type: "toolCall", id: "a", name: "ls" }] });
	const result = entry({ role: "toolResult", toolCallId: "a", content: [], isError: false });
	expect(read("whole", [call], [result], [reply("Done")]).settled).toEqual([
		{ type: "call", id: "a", name: "ls", output: result.message, isDone: true },
	]);
});

test("the steps begin at the run's own first reply", () => {
	const before = [{ type: "model_change", at: 1000 }, reply("Earlier run", 999), user("Task")];
	const reading = read("steps", before, [user("More"), reply("First")], [user("Steer"), reply("Last")]);
	const { settled, latest } = blocksRead(reading, LIVE.run, LIVE, undefined);
	expect(texts(settled)).toEqual(["First", "Steer"]);
	expect(texts(latest)).toEqual(["Last"]);
});

test("a reading that brings nothing new does not copy the blocks", () => {
	const reading = read("whole", [user("Task")]);
	expect(reduceReading(reading, { run: LIVE.run, entries: [] }).settled).toBe(reading.settled);
});

test("only the whole transcript ends with the receipt", () => {
	expect(blocksRead(newReading("whole"), run(1)).latest).toEqual([receiptBlock(run(1))]);
	expect(blocksRead(newReading("steps"), run(1))).toEqual({ settled: [], latest: [] });
});

test.each([
	["a run at work", read("whole", [user("Task")]), LIVE, true],
	["a run that is closing", read("whole", [user("Task")]), { ...LIVE, ending: {} }, false],
	["a closing run that is new to the view", newReading("whole"), { ...LIVE, ending: {} }, true],
	["a run that has ended since", read("whole", [user("Task")]), undefined, true],
	[
		"a run that was read after its end",
		reduceReading(newReading("whole"), { run: run(1), entries: [] }),
		undefined,
		false,
	],
])("the transcript of %s is read again or not", (_, reading, liveRun, expected) => {
	expect(isWorthReading(reading, liveRun)).toBe(expected);
});
