import { describe, expect, test } from "vitest";
import * as Undo from "../../../../src/core/changes/undo/undo-outcome.ts";
import { ended, nameOf, step } from "../builders.ts";

const [one, two] = [ended("1", { undo: "c/run-1" }, { startedAt: 10 }), ended("2", { undo: "c/run-2" })];
const SETTING = { ended: [ended("0"), two, one], nameOf };
const REQUEST = { runs: [one], subject: "run 1" };
const STORED = { key: "c/undo-5", subject: "run 1", keys: ["c/run-1"], left: [] };
const [a, b] = [step("a", "2", "1"), step("b", "2", "1")];
const busy = { path: "/p/b", cause: "is busy" };
const [WHOLE, PART, REFUSED, EMPTY] = [
	{ writes: [a], left: [] },
	{ writes: [a], left: [busy] },
	{ writes: [], left: [busy] },
	{ writes: [], left: [] },
];
const mark = (name) => ({ type: "mark", key: "c/undo-5", mark: name });
const revise = (undone) => ({ type: "revise", id: "1", revision: { undone } });
const tell = (about, text) => ({ type: "tell", about, text });

test("the undos in effect are those not redone, with the one that was made on the way into a fork", () => {
	const listed = (key, ...marks) => ({ key, marks });
	const own = [listed("c/undo-3"), listed("c/undo-6", "redone"), listed("c/undo-5", "finished")];
	const ofParent = [listed("p/undo-1"), listed("p/undo-4", "forked"), listed("p/undo-2", "forked", "redone")];
	expect(Undo.undosInEffect(own, ofParent)).toEqual(["c/undo-5", "p/undo-4", "c/undo-3"]);
});

describe("an undo's checkpoint", () => {
	const checkpoint = Undo.checkpointOf(REQUEST, PART, "/p", 5);
	test("has its writes, what it was about and what it left", () =>
		expect(checkpoint).toEqual({
			project: "/p",
			since: 5,
			steps: [a],
			undid: { subject: "run 1", keys: ["c/run-1"], left: ["/p/b"] },
		}));
	test("is read back with its key", () =>
		expect(Undo.storedUndo("c/undo-5", checkpoint)).toEqual({ ...STORED, left: ["/p/b"] }));
	test("is about nothing if it does not say", () =>
		expect(Undo.storedUndo("k", {})).toEqual({ key: "k", subject: "", keys: [], left: [] }));
});

describe("an undo of one run", () => {
	const undone = { ...one, undone: true };
	test("covers all of its files", () => expect(Undo.requestFor(one, undefined)).toEqual(REQUEST));
	test("says why the run has nothing to undo", () =>
		expect(Undo.requestFor(ended("3"), undefined)).toEqual({ text: "No changes are stored for run 3.", effects: [] }));
	test("tries again the files that an earlier one left", () =>
		expect(Undo.requestFor(undone, { left: ["/p/b"] })).toEqual({
			runs: [undone],
			subject: "run 1",
			only: new Set(["/p/b"]),
		}));
	test.each([{ left: [] }, undefined])("is refused after an earlier one that is %j", (earlier) =>
		expect(Undo.requestFor(undone, earlier)).toEqual({ text: "Run 1 is already undone.", effects: [] }),
	);
	test("counts the run as undone if its files are back already", () =>
		expect(Undo.forNamedRun(one, { status: "needless", text: "t", effects: [] })).toEqual({
			text: "t",
			effects: [revise(true)],
		}));
	test("leaves the run as it is if the user declines", () =>
		expect(Undo.forNamedRun(one, Undo.DECLINED)).toEqual({
			status: "declined",
			text: "Nothing was changed.",
			effects: [],
		}));
});

test("without a way to ask, an undo is declined", () =>
	expect(Undo.CANNOT_ASK).toEqual({
		status: "declined",
		text: "Undo asks first, so it needs the TUI or an RPC client.",
		effects: [],
	}));

test.each([
	[PART, undefined],
	[REFUSED, { status: "refused", text: "Run 1 was not undone: b is busy.", effects: [] }],
	[EMPTY, { status: "needless", text: "The files are already as they were before run 1.", effects: [] }],
])("only a plan that writes something is put to the user (%#)", (plan, outcome) =>
	expect(Undo.withoutWrites("run 1", plan, nameOf)).toEqual(outcome),
);

describe("an undo that is carried out", () => {
	test("is marked as finished, then its runs are revised and the orchestrator is told", () =>
		expect(Undo.undone("c/undo-5", REQUEST, { plan: WHOLE, moved: ["HEAD moved"] }, SETTING)).toEqual({
			status: "undone",
			text: "Run 1 is undone.",
			effects: [
				mark("finished"),
				revise(true),
				tell(
					"undo",
					"The user undid run 1. The changes to these files are reverted: a. Undo puts back files only, and leaves this as it is: HEAD moved.",
				),
			],
		}));
	test("leaves no trace if it could write nothing", () =>
		expect(Undo.undone("c/undo-5", REQUEST, { plan: REFUSED, moved: [] }, SETTING)).toEqual({
			status: "refused",
			text: "Run 1 was not undone: b is busy.",
			effects: [{ type: "remove", key: "c/undo-5" }],
		}));
});

test.each([
	["declined", ""],
	["needless", ""],
	["refused", "t"],
	["undone", "t"],
])("an offer that ends %s says %j", (status, text) =>
	expect(Undo.forOffer({ status, text: "t", effects: [] }).text).toBe(text),
);

describe("an undo that was cut off", () => {
	test("goes on from the start of its first run", () =>
		expect(Undo.resumed(STORED, { steps: [a], since: 5 }, SETTING.ended, 99)).toEqual({ steps: [a], since: 10 }));
	test("removes no folder if its runs are not known", () => expect(Undo.resumed(STORED, {}, [two], 99).since).toBe(99));
	test("asks about what is left to write", () =>
		expect(Undo.resumingFacts(STORED, WHOLE)).toEqual({
			subject: "run 1",
			plan: WHOLE,
			moved: [],
			runs: [],
			resumes: true,
		}));
	test("asks nothing if all was written", () => expect(Undo.resumingFacts(STORED, EMPTY)).toBeUndefined());
	test("tells of the files that were written before the crash too", () =>
		expect(Undo.finished(STORED, { steps: [a, b] }, REFUSED, SETTING)).toEqual({
			text: "Run 1 is undone in part. Left alone: b is busy.",
			effects: [
				mark("finished"),
				revise(true),
				tell("undo", "The user undid run 1. The changes to these files are reverted: a. Left alone: b is busy."),
			],
		}));
});

describe("a redo", () => {
	test("that is whole ends its undo", () =>
		expect(Undo.redone(STORED, WHOLE, SETTING)).toEqual({
			text: "Run 1 is redone.",
			effects: [
				revise(false),
				tell("redo", "The user redid run 1. The changes to these files are back: a."),
				mark("redone"),
			],
		}));
	test("that is refused leaves its undo for another", () =>
		expect(Undo.redone(STORED, REFUSED, SETTING)).toEqual({
			text: "Run 1 was not redone: b is busy. Those stay saved, and a later /fleet redo tries them again.",
			effects: [mark("finished")],
		}));
});
