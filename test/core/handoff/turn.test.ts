import { expect, test } from "vitest";
import { dueReply, mayReply, NEW_TURN, reduceTurn } from "../../../src/core/handoff/turn.ts";

const reply = { text: "Done.", ids: ["1"] };
const REQUESTED = { type: "requested" };
const PREPARING = { type: "preparing" };
const REPLIED = { type: "replied", reply };
const AS_BEFORE = { type: "setQueueMode", mode: "one-at-a-time" };
const MISSED = { type: "missReply", ids: ["1"] };
const [queued, arrived, forward] = ["queued", "arrived", "forward"].map((type) => (message) => ({ type, message }));
const forwarded = (message, mode = "one-at-a-time") => ({ type: "forwarded", message, mode });
const after = (...events) => events.reduce((turn, event) => reduceTurn(turn, event).state, NEW_TURN);

test("only the one call of an intercepted request may reply", () => {
	expect(mayReply(after(REQUESTED), 1)).toBe(true);
	expect(mayReply(after(REQUESTED), 2)).toBe(false);
	expect(mayReply(NEW_TURN, 1)).toBe(false);
	expect(mayReply(after(REQUESTED, { type: "settled" }), 1)).toBe(false);
});

test.each([
	["waits", [queued("a")], false],
	["has arrived", [queued("a"), arrived("a"), arrived("other")], false],
	["waits behind a forwarded one", [queued("a"), queued("b"), forwarded("a"), arrived("a")], false],
	["was forwarded", [queued("a"), forwarded("a")], true],
	["was forwarded and has arrived", [queued("a"), forwarded("a"), arrived("a")], true],
	["was forwarded and queued again", [queued("a"), forwarded("a"), { type: "queueCleared" }, queued("a")], true],
	["was taken back", [queued("a"), { type: "queueCleared" }], true],
	["was never queued", [arrived("a")], true],
	["was sent to the orchestrator", [queued("a"), arrived("a"), REQUESTED], true],
])("where a message %s, a reply is given or not", (_, events, isGiven) => {
	const turn = after(REQUESTED, ...events, REPLIED);
	expect(mayReply(turn, 1)).toBe(isGiven);
	expect(dueReply(turn)).toBe(isGiven ? reply : undefined);
	const missed = reduceTurn(turn, REQUESTED).effects.filter(({ type }) => type === "missReply");
	expect(missed).toEqual(isGiven ? [] : [MISSED]);
});

test("a message is forwarded once, and the queue is then taken whole", () => {
	const { state, effects } = reduceTurn(after(queued("a"), queued("b")), forwarded("a"));
	expect(reduceTurn(state, { type: "delegated" }).effects).toEqual([forward("b")]);
	expect(effects).toEqual([{ type: "setQueueMode", mode: "all" }]);
	expect(after(queued("a"), forwarded("a"), arrived("a"))).toEqual({
		waiting: [],
		forwarded: [],
		hasNews: false,
		isIntercepting: false,
		usersMode: "one-at-a-time",
	});
});

test("a reply is given once, and is missed if the turn ends first", () => {
	expect(dueReply(after(REPLIED, REQUESTED))).toBeUndefined();
	expect(reduceTurn(after(REPLIED), { type: "settled" }).effects).toEqual([MISSED]);
});

test("a reply for which no request was prepared is given, and a message typed since waits for the next", () => {
	const turn = after(REQUESTED, REPLIED, PREPARING, queued("a"));
	expect(dueReply(turn)).toBe(reply);
	expect(reduceTurn(turn, REQUESTED)).toEqual({ state: after(REQUESTED, queued("a")), effects: [] });
});

test.each([
	["a message waits", [REPLIED, queued("a")]],
	["there is no reply", []],
	[
		"a message has arrived since an earlier attempt",
		[REPLIED, PREPARING, queued("a"), { type: "arrived", message: "a" }],
	],
	["the last reply has been given", [REPLIED, PREPARING, REQUESTED]],
])("a request is prepared where %s", (_, events) => {
	expect(after(REQUESTED, ...events, PREPARING).isReplying).toBe(false);
});

test("a lost effect changes nothing", () => {
	expect(reduceTurn(NEW_TURN, { type: "effectLost" })).toEqual({ state: NEW_TURN, effects: [] });
});

test("a queued message is offered to the workers, after those that no worker has had", () => {
	expect(reduceTurn(after(queued("a")), queued("b")).effects).toEqual([forward("a"), forward("b")]);
});

test.each([REQUESTED, { type: "settled" }])("the user's own queue mode is put back once, when $type", (event) => {
	const { state, effects } = reduceTurn(after(queued("a"), queued("b"), forwarded("a"), forwarded("b", "all")), event);
	expect(effects).toEqual([AS_BEFORE]);
	expect(reduceTurn(state, event).effects).toEqual([]);
});
