import { expect, test } from "vitest";
import { reduceWorkingUse, UNUSED } from "../../../../src/core/changes/store/working-use.ts";

const LIMIT = 512 * 2 ** 20;
const used = { type: "used", folder: "/w" };
const released = (more) => ({ type: "released", hasFailed: false, bytes: LIMIT, ...more });
const ended = { type: "ended" };

test.each([
	["is counted while it is used", [used, used, released()], { folder: "/w", users: 1 }],
	["stays between runs", [used, released()], { folder: "/w", users: 0 }],
	["goes when it has grown too large", [used, released({ bytes: LIMIT + 1 })], { users: 0 }],
	["goes when git has failed on it", [used, released({ hasFailed: true })], { users: 0 }],
	["stays for its other users all the same", [used, used, released({ hasFailed: true })], { folder: "/w", users: 1 }],
	["goes at the end", [used, released(), ended], { users: 0 }],
	["stays at the end if a run is still using it", [used, ended], { folder: "/w", users: 1 }],
])("a working folder %s", (_, events, state) => expect(events.reduce(reduceWorkingUse, UNUSED)).toEqual(state));
