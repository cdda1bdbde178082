import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { gate, PI_HOST, project, reduceEngagement, restoreTools } from "../../../src/index.ts";
import { ConformanceError, checkConformance, invariants } from "../../../src/testing/index.ts";

const OTHER_HOST = { builtins: ["View", "shell", "patch", "glob"], defaults: ["View", "shell"] };
const names = (tools) => tools.map(({ name }) => name);
const withOnly = (tools, on) => tools.map((tool) => ({ ...tool, enabled: on.includes(tool.name) }));

/** A harness made of the core alone. `restore` names the tools to leave on at switching off; `distort` edits a view. */
const harness =
	({ restore, distort } = {}) =>
	(initial) => {
		let { state } = reduceEngagement(initial, { type: "started" });
		return {
			send(event) {
				const before = project(state).active;
				const step = reduceEngagement(state, event);
				state = step.state;
				if (!restore || !step.effects.some(({ type }) => type === "restore")) return;
				const active = state.tools.filter(({ name, enabled }) => enabled && before.includes(name));
				state = { ...state, tools: withOnly(state.tools, restore(state, names(active))) };
			},
			view() {
				const projection = project(state);
				const callable = names(state.tools).filter(
					(name) => projection.active.includes(name) && !gate(projection, name),
				);
				const view = { ...projection, callable };
				return { ...view, ...distort?.(view, state) };
			},
		};
	};
const offering = (active) => ({ active, callable: active });
const byRestoreRule = harness({ restore: ({ tools, host }, active) => restoreTools(tools, active, host) });
const failureOf = (start, options) => checkConformance(start, options).catch((error) => error);

describe.each([
	["pi's", PI_HOST],
	["other", OTHER_HOST],
	["plain English", { builtins: ["answer", "verify"], defaults: ["answer"] }],
])("with %s builtin names", (_, host) => {
	test("the core conforms where it withholds", async () => {
		await expect(checkConformance(harness(), { host, numRuns: 300 })).resolves.toBeUndefined();
	});

	test("the core conforms where it deactivates and restores", async () => {
		await expect(checkConformance(byRestoreRule, { host, deactivates: true, numRuns: 300 })).resolves.toBeUndefined();
	});
});

const enablesAll = harness({ restore: ({ tools }) => names(tools) });
const distorted = (distort) => harness({ distort });
const WRONG = [
	["enables every tool on switching off", "switching off force-enables nothing", enablesAll],
	["deactivates, then enables every tool", "switching off force-enables nothing", enablesAll, { deactivates: true }],
	["uses the restore rule without saying so", "auto changes nothing", byRestoreRule],
	[
		"auto-keeps a shadowed bash",
		"auto-keep never revives a shadowed builtin",
		distorted(({ active }, { tools, config }) => {
			const shadowed = tools.some(({ name, builtin, enabled }) => name === "bash" && enabled && !builtin);
			return shadowed && config.keepTools.length === 0 && offering([...active, "bash"]);
		}),
	],
	[
		"touches the set in auto",
		"auto changes nothing",
		distorted(({ engaged, active }) => !engaged && offering(active.filter((name) => name !== "write"))),
	],
	[
		"leaves delegate off",
		"delegate is always active when engaged",
		distorted(({ active }, { tools }) =>
			offering(names(tools.filter(({ name, enabled }) => enabled && active.includes(name)))),
		),
	],
	[
		"switches on what the keep-list names",
		"the active set is within the enabled tools",
		distorted(({ engaged }, state) => {
			const { active } = project({ ...state, tools: withOnly(state.tools, names(state.tools)) });
			return engaged && offering(active);
		}),
	],
	[
		"hides tools but lets them run",
		"gate and active set agree",
		distorted(({ active }, { tools }) => ({ callable: [...active, ...names(tools.filter(({ enabled }) => enabled))] })),
	],
	[
		"tells the model to avoid bash",
		"the policy names only active tools",
		distorted(({ policy }) => policy && { policy: `${policy}\nNever use bash.` }),
	],
	[
		"labels the wish, not the gate",
		"the label never overclaims",
		distorted((_, { engagement }) => ({ label: engagement })),
	],
	[
		"lists tools as they were registered",
		"the output does not depend on registration order",
		distorted(({ label }, { tools }) => ({ label: `${label} ${names(tools)}` })),
	],
	[
		"never engages",
		"engaging offers exactly the keep-list, with a policy",
		distorted((_, state) => {
			const auto = project({ ...state, engagement: "auto" });
			return { ...auto, callable: auto.active };
		}),
	],
].map(([fault, invariant, start, options]) => ({ fault, invariant, start, options }));

test.each(WRONG)("an adapter that $fault fails with a small counterexample", async ({ invariant, start, options }) => {
	const failure = await failureOf(start, options);
	expect(failure).toBeInstanceOf(ConformanceError);
	expect(failure.broken).toContain(invariant);
	const { situation, events } = failure.counterexample;
	expect(events.length).toBeLessThanOrEqual(2);
	for (const { tools = [] } of [situation, ...events]) expect(tools.length).toBeLessThanOrEqual(2);
	expect(failure.message).toContain(invariant);
	expect(failure.message).toContain(`seed: ${fc.readConfigureGlobal().seed}`);
});

test("every invariant has a wrong adapter above", () => {
	expect(new Set(WRONG.map(({ invariant }) => invariant))).toEqual(new Set(Object.keys(invariants)));
});

test("an async adapter is awaited, and each session is closed before the next starts", async () => {
	const log = [];
	const start = async (situation) => {
		const adapter = harness()(situation);
		log.push("start");
		return {
			send: (event) => new Promise(setImmediate).then(() => adapter.send(event)),
			view: async () => adapter.view(),
			close: () => new Promise(setImmediate).then(() => log.push("close")),
		};
	};
	await checkConformance(start, { numRuns: 10 });
	expect(log).toEqual(Array(20).fill(["start", "close"]).flat());
});

test("an adapter's own error is passed on", async () => {
	const error = new Error("no session");
	expect(await failureOf(() => Promise.reject(error))).toBe(error);
});
