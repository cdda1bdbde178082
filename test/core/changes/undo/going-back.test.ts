import { expect, test } from "vitest";
import {
	offerAfterTree,
	offerBeforeFork,
	reduceGoingBack,
	STAYING,
} from "../../../../src/core/changes/undo/going-back.ts";
import { ended } from "../builders.ts";

const RUNS = [ended("1", { undo: "a" }, { startedAt: 10 }), ended("2", { undo: "b" }, { startedAt: 20 })];
const leaving = reduceGoingBack(STAYING, { type: "treeAsked", ended: RUNS });

test("after /tree, the runs of the branch that was left are offered", () =>
	expect(offerAfterTree(leaving, [RUNS[0]])).toEqual({
		runs: [RUNS[1]],
		subject: "the work after this point (run 2)",
	}));

test("nothing is offered if the new branch has them all", () => expect(offerAfterTree(leaving, RUNS)).toBeUndefined());

test("nothing is offered for a fork that nobody asked for", () =>
	expect(offerBeforeFork(STAYING, RUNS)).toBeUndefined());

const fork = (position, isLeaf) =>
	offerBeforeFork(reduceGoingBack(STAYING, { type: "forkAsked", position, isLeaf, entryAt: 15, previousAt: 5 }), RUNS);

test("a fork at an entry offers the runs after it, in an undo that the fork can redo", () =>
	expect(fork("at", false)).toEqual({ runs: [RUNS[1]], subject: "the work after this point (run 2)", mark: "forked" }));

test.each([false, true])("a fork before a message offers the runs after the entry before it (the last: %s)", (isLeaf) =>
	expect(fork("before", isLeaf).runs).toEqual(RUNS),
);

test("a clone offers nothing", () => expect(fork("at", true)).toBeUndefined());

test("nothing is offered for a move in the tree that nobody asked for", () =>
	expect(offerAfterTree(STAYING, [])).toBeUndefined());
