import { test } from "@fast-check/vitest";
import * as fc from "fast-check";
import { expect } from "vitest";
import {
	dialogTitle,
	isTypedOrPasted,
	isWaiting,
	momentOf,
	NO_DIALOGS,
	reduceDialogs,
} from "../../../src/core/ui/dialogs.ts";
import { run } from "../support/builders.ts";

const FREE = { editorFocused: true, hasDraft: false };
const asked = (id, canStepAside = true) => ({ type: "asked", dialog: { id, runId: "1", canStepAside } });
const observed = (more = {}) => ({ type: "observed", keyboard: FREE, inBackground: true, at: 0, ...more });
const pressed = (isText, at = 0) => ({ type: "pressed", isText, at });
const closed = (id) => ({ type: "closed", id });
const DRAFT = observed({ keyboard: { ...FREE, hasDraft: true } });
const COVERED = observed({ keyboard: { ...FREE, editorFocused: false } });
const [SUMMONED, DRAWN] = [{ type: "summoned" }, { type: "drawn" }];
const [OBSERVE, OPEN] = [
	{ type: "observe", id: 1 },
	{ type: "open", id: 1 },
];

/** The step of the last event. */
const after = (...events) => events.reduce(({ state }, event) => reduceDialogs(state, event), { state: NO_DIALOGS });

test.each([
	["the first dialog has the keyboard observed", [asked(1)], [OBSERVE]],
	["a second dialog waits its turn", [asked(1), asked(2)], []],
	["a dialog opens when the keyboard is free", [asked(1), observed()], [OPEN]],
	[
		"a dialog opens at once outside a terminal",
		[pressed(true), asked(1, false), observed({ keyboard: undefined })],
		[OPEN],
	],
	["an open dialog is not opened again", [asked(1), observed(), observed()], []],
	["nothing opens when no dialog is left", [observed()], []],
	[
		"a dialog waits out a second after a key",
		[pressed(false, 100), asked(1), observed({ at: 1099 })],
		[{ ...OBSERVE, afterMs: 1 }],
	],
	["a dialog opens a second after a key", [pressed(true, 100), asked(1), observed({ at: 1100 })], [OPEN]],
	["a draft holds a dialog back, with no timer", [asked(1), DRAFT], []],
	["a waiting dialog is looked at again after a frame", [asked(1), DRAFT, DRAWN], [OBSERVE]],
	["a frame does nothing for an open dialog", [asked(1), observed(), DRAWN], []],
	["a background run's text field waits to be summoned", [asked(1, false), observed()], []],
	["a blocking run's text field opens", [asked(1, false), observed({ inBackground: false })], [OPEN]],
	["summoning has the keyboard observed", [asked(1), DRAFT, SUMMONED], [OBSERVE]],
	["a summoned dialog opens over a draft", [asked(1, false), DRAFT, pressed(true), SUMMONED, DRAFT], [OPEN]],
	["a summoned dialog still waits for the viewer", [asked(1), COVERED, SUMMONED, COVERED], []],
	["summoning nothing does not open a later dialog", [SUMMONED, asked(1), DRAFT], []],
	["summoning holds for one dialog", [asked(1), asked(2), DRAFT, SUMMONED, DRAFT, closed(1), DRAFT], []],
	["a background dialog steps aside for typing", [asked(1), observed(), pressed(true)], [{ type: "hide", id: 1 }]],
	[
		"it comes back once the typing has stopped",
		[asked(1), observed(), pressed(true, 5), observed({ at: 1005 })],
		[OPEN],
	],
	["an arrow key goes to the dialog", [asked(1), observed(), pressed(false)], []],
	[
		"a blocking run's dialog stays when the user types",
		[asked(1), observed({ inBackground: false }), pressed(true)],
		[],
	],
	["a summoned dialog stays when the user types", [asked(1), DRAFT, SUMMONED, DRAFT, pressed(true)], []],
	["an answer moves on to the next dialog", [asked(2), asked(1), observed(), closed(2)], [OBSERVE]],
	[
		"the key that answers does not delay the next",
		[asked(2), asked(1), observed(), pressed(false), closed(2), observed()],
		[OPEN],
	],
	["a later dialog that is withdrawn leaves the first alone", [asked(1), asked(2), observed(), closed(2)], []],
	["a withdrawn dialog never gets a turn", [asked(1), asked(2), closed(2), closed(1)], []],
	[
		"all are dismissed when the UI is gone",
		[asked(1), asked(2), { type: "failed" }],
		[
			{ type: "dismiss", id: 1 },
			{ type: "dismiss", id: 2 },
		],
	],
	["the queue starts afresh after a failure", [asked(2), observed(), { type: "failed" }, asked(1), observed()], [OPEN]],
])("%s", (_, events, effects) => {
	expect(after(...events).effects).toEqual(effects);
});

test("a dialog counts as waiting only while it is kept off the screen", () => {
	const stories = [[], [asked(1)], [asked(1), DRAFT], [asked(1), observed()], [asked(1), observed(), pressed(true)]];
	expect(stories.map((events) => isWaiting(after(...events).state))).toEqual([false, false, true, false, true]);
});

const anyEvent = fc.oneof(
	fc.constantFrom("ask", "close first", "close last"),
	fc.constantFrom(DRAFT, COVERED, SUMMONED, DRAWN, pressed(true), pressed(false), observed({ at: 2000 })),
);

test.prop([fc.array(anyEvent, { maxLength: 40, size: "max" })])(
	"only the oldest dialog is ever on the screen, and once",
	(script) => {
		let state = NO_DIALOGS;
		let shown = [];
		for (const [index, item] of script.entries()) {
			const events = {
				ask: asked(index),
				"close first": closed(state.dialogs[0]?.id ?? -1),
				"close last": closed(state.dialogs.at(-1)?.id ?? -1),
			};
			const event = typeof item === "string" ? events[item] : item;
			const step = reduceDialogs(state, event);
			state = step.state;
			for (const { type, id } of [event, ...step.effects]) {
				if (type === "open") shown.push(id);
				if (type === "hide" || type === "closed") shown = shown.filter((open) => open !== id);
			}
			expect([[], [state.dialogs[0]?.id]]).toContainEqual(shown);
		}
	},
);

test("a dialog says whose it is", () => {
	expect(dialogTitle(run(3, { agent: "wor\x1b[2Jker" }), "Allow rm?")).toBe("Run 3 (worker): Allow rm?");
});

test("letters and pastes are text, and other keys are not", () => {
	expect(["é", "\x1b[200~a", "\r", "\x1b[A"].filter(isTypedOrPasted)).toEqual(["é", "\x1b[200~a"]);
});

test("a moment names the run whose dialog comes first", () => {
	expect(momentOf({ dialogs: [{ runId: "2" }, { runId: "1" }], stage: "waiting" }, 5, true)).toEqual({
		now: 5,
		animated: true,
		asker: "2",
		dialogWaits: true,
	});
	expect(momentOf({ dialogs: [], stage: "new" }, 5, false)).toEqual({ now: 5, animated: false, dialogWaits: false });
});

const ASKED_BY_RUN_1 = { ...NO_DIALOGS, dialogs: [{ id: 1, runId: "1", canStepAside: true }] };

test("a dialog waits while something else has the focus, however long the user has been quiet", () => {
	const event = {
		type: "observed",
		keyboard: { editorFocused: false, hasDraft: false },
		inBackground: false,
		at: 9000,
	};
	expect(reduceDialogs(ASKED_BY_RUN_1, event)).toEqual({ state: { ...ASKED_BY_RUN_1, stage: "waiting" }, effects: [] });
});

test.each([undefined, { editorFocused: true, hasDraft: false }])("a dialog is opened only once (%#)", (keyboard) => {
	const event = { type: "observed", keyboard, inBackground: false, at: 9000 };
	expect(reduceDialogs(reduceDialogs(ASKED_BY_RUN_1, event).state, event).effects).toEqual([]);
});

test("a frame does not summon a waiting dialog", () => {
	expect(reduceDialogs({ ...ASKED_BY_RUN_1, stage: "waiting" }, { type: "drawn" }).state.summoned).toBe(false);
});
