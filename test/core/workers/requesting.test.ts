import { expect, test } from "vitest";
import { NOTHING_SENT, reduceRequesting } from "../../../src/core/workers/requesting.ts";

const after = (...events) => events.reduce(reduceRequesting, NOTHING_SENT);
const LIMITED = [
	{ type: "responded", response: { status: 429 } },
	{ type: "ended", limit: { type: "limited" } },
];

test("the latest response and its limit are kept", () => {
	expect(after(...LIMITED)).toEqual({ response: { status: 429 }, limit: { type: "limited" }, hasTools: true });
});

test("a new request is not taken for the last one's limit", () => {
	expect(after(...LIMITED, { type: "sent" })).toEqual({ response: {}, hasTools: true });
});

test("tools stay withdrawn", () => {
	expect(after({ type: "toolsWithdrawn" }, { type: "sent" })).toEqual({ response: {}, hasTools: false });
});
