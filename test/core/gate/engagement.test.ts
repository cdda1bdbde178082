import { expect, test } from "vitest";
import { type EngagementEvent, reduceEngagement } from "../../../src/core/gate/engagement.ts";
import type { Situation } from "../../../src/core/gate/projection.ts";
import { agent, builtin, config, DELEGATE_TOOL, extension, STOCK, situation } from "../support/builders.ts";

const effects = (more: Partial<Situation>, event: EngagementEvent) => reduceEngagement(situation(more), event).effects;
const apply = (...active: string[]) => ({ type: "apply", active });
const save = (key: string, value: unknown) => ({ type: "save", setting: { key, value } });
const info = (text: string) => ({ type: "notify", level: "info", text });
const warning = (text: unknown) => ({ type: "notify", level: "warning", text });
const AUTO = info(
	"Orchestrator: auto. The tool set is left as pi and other extensions have it. /orchestrator engages.",
);
const NO_DELEGATE = warning(
	"Orchestrator stands down: delegate is not available. If you limit pi's tools with --tools, add it to the list.",
);
const GREP_IS_OFF = warning(expect.stringMatching(/^keepTools matches grep, which pi has off/));

test("starting engaged is silent, and starting in auto only says so", () => {
	expect(effects({}, { type: "started" })).toEqual([apply("delegate")]);
	expect(effects({ engagement: "auto" }, { type: "started" })).toEqual([AUTO]);
});

test("a kept tool that is off is reported at the start and stays off", () => {
	expect(effects({ config: config({ keepTools: ["grep"] }) }, { type: "started" })).toEqual([
		apply("delegate"),
		GREP_IS_OFF,
	]);
});

test("a toggle changes the tools, says so and saves", () => {
	expect(effects({}, { type: "switched" })).toEqual([{ type: "restore" }, AUTO, save("enabled", false)]);
	expect(effects({ engagement: "auto" }, { type: "switched" })).toEqual([
		apply("delegate"),
		info("Orchestrator: engaged. Real work goes through delegate."),
		save("enabled", true),
	]);
});

test("the gate stands down, and says why once, where it cannot work", () => {
	const tools = [builtin("read")];
	expect(effects({ tools }, { type: "started" })).toEqual([NO_DELEGATE]);
	expect(effects({ tools }, { type: "switched", to: "engaged" })).toEqual([NO_DELEGATE, save("enabled", true)]);
	expect(effects({}, { type: "toolsChanged", tools })).toEqual([{ type: "restore" }, NO_DELEGATE]);
	expect(effects({ tools }, { type: "toolsChanged", tools })).toEqual([]);
	expect(effects({ unsupported: "too old." }, { type: "started" })).toEqual([
		warning("Orchestrator stands down: too old."),
	]);
});

test("a change that leaves the active set alone has no effects", () => {
	const keepsGrep = { config: config({ keepTools: ["grep"] }) };
	expect(effects(keepsGrep, { type: "toolsChanged", tools: [...STOCK, extension("todo")] })).toEqual([]);
	const change = { config: config({ maxTurns: 3 }), fleet: [agent("poet")] };
	expect(reduceEngagement(situation(), { type: "configured", ...change })).toEqual({
		state: situation(change),
		effects: [],
	});
});

test("delegate is put back when something switches it off", () => {
	expect(effects({}, { type: "toolsChanged", tools: [builtin("read"), { ...DELEGATE_TOOL, enabled: false }] })).toEqual(
		[apply("delegate")],
	);
});

test("switching a tool saves the keep-list, or says why not", () => {
	const switched = (name: string) => effects({}, { type: "toolSwitched", name });
	expect(switched("read")).toEqual([apply("delegate", "read"), save("keepTools", ["delegate", "read"])]);
	expect(switched("grep")).toEqual([save("keepTools", ["delegate", "grep"]), GREP_IS_OFF]);
	expect(switched("gone")).toEqual([warning("There is no tool gone.")]);
});

test("a failed save is reported, and the toggle holds", () => {
	const state = situation({ engagement: "auto" });
	expect(reduceEngagement(state, { type: "saveFailed", error: "EROFS" })).toEqual({
		state,
		effects: [warning("Not saved, so this holds only until pi exits: EROFS")],
	});
});

test("a tool that cannot be switched gives the reason and changes nothing", () => {
	expect(reduceEngagement(situation(), { type: "toolSwitched", name: "delegate" })).toEqual({
		state: situation(),
		effects: [{ type: "notify", level: "warning", text: "delegate is always kept." }],
	});
});
