import { expect, test } from "vitest";
import { UNDO_TEXT } from "../../../src/core/changes/undo/undo-text.ts";
import { answerOf, QUESTION_KEYS, questionHeight, questionRows, reduceTop } from "../../../src/core/ui/yes-or-no.ts";
import { paint } from "./screen.ts";

const afterKey = (key, top, rows, height) => answerOf(key) ?? reduceTop(top, { key, rows, height });

test("each key answers or scrolls", () => {
	expect(Object.fromEntries(QUESTION_KEYS.map((key) => [key, afterKey(key, 20, 100, 10)]))).toEqual({
		enter: true,
		y: true,
		escape: false,
		n: false,
		"ctrl+c": false,
		up: 19,
		down: 21,
		pageUp: 10,
		pageDown: 30,
		home: 0,
		end: 90,
	});
	expect(afterKey(undefined, 20, 100, 10)).toBe(20);
});

test.each([
	[24, 12],
	[10, 3],
])("a terminal of %d rows leaves %d for the text", (rows, expected) => {
	expect(questionHeight(rows)).toBe(expected);
});

test("a key scrolls from the rows in view after the terminal has grown", () => {
	expect(afterKey("up", 90, 100, 30)).toBe(69);
});

test("the question shows its title, the rows that fit and the keys between two borders", () => {
	expect(questionRows({ title: ["Undo?"], rows: [..."abcde"], width: 3 }, 9, 2, paint)).toEqual([
		"border:───",
		"accent:Undo?",
		"d",
		"e",
		`dim:${UNDO_TEXT.keys(3, 2, 5)}`,
		"border:───",
	]);
});
