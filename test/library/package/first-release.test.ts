import { expect, test } from "vitest";
import * as library from "../../../src/index.ts";

// Programs were written to the first release's docs/embedding.md. Never loosen these tests to fit a change.

const { defaultConfig, formatResult, NO_CHANGES, noRuns, planRequest, reduceRuns, statusForModel } = library;

test.each(
	`parseConfig decodeConfig defaultConfig configSchema decodeAgent project gate matches reduceEngagement restoreTools
	PI_HOST DELEGATE delegateDeclaration describeFleet planRequest noRuns reduceRuns workerTools formatResult
	statusForModel NO_CHANGES`.split(/\s+/),
)("%s is exported", (name) => {
	expect(Object.keys(library)).toContain(name);
});

const SITUATION = {
	fleet: [{ name: "fixer", description: "Fixes bugs.", prompt: "Fix the bug." }],
	config: defaultConfig,
	tools: [{ name: "bash", enabled: true, builtin: true }],
};
const MODELS = { parent: { model: "default" }, find: () => "There is one model." };

/** A host that knows only that release's plans, events and effects. Its workers echo what they are given. */
function oldHost(outcomes = []) {
	const host = { runs: noRuns(1), results: [], waiting: [] };
	const progress = (id, report) => host.waiting.push({ type: "progressed", id, progress: report });
	const performers = {
		start: ({ run }) => progress(run.id, { type: "answered", text: `did ${run.task}` }),
		prompt: ({ id }) => progress(id, { type: "answered", text: "did more" }),
		verify: ({ id }) => progress(id, { type: "verified", outcome: outcomes.shift(), output: "" }),
		close: ({ id }) => host.waiting.push({ type: "closed", id, changes: NO_CHANGES }),
		reply: (report) => host.results.push(formatResult(report).text),
		deliver: (report) => host.results.push(formatResult(report).text),
		record: () => {},
		steer: () => {},
	};
	function send(event) {
		const step = reduceRuns(host.runs, { ...event, at: 0 });
		host.runs = step.state;
		for (const effect of step.effects) performers[effect.type](effect);
	}
	return Object.assign(host, {
		send,
		call(input) {
			const plan = planRequest(input, { ...SITUATION, runs: host.runs, models: MODELS });
			if (plan.type === "submit") send({ ...plan, type: "submitted", call: "a" });
			if (plan.type === "steer")
				send({ type: "progressed", id: plan.run.id, progress: { type: "steered", text: plan.text } });
		},
		finish() {
			while (host.waiting.length > 0) send(host.waiting.shift());
			send({ type: "ticked" });
			send({ type: "listening" });
			return host.results.at(-1);
		},
	});
}
const STEPS = ["A", "B {previous}"].map((task) => ({ agent: "fixer", task }));

test("a chain's step finds the answer before it in run.task", () => {
	const host = oldHost();
	host.call({ chain: STEPS });
	expect(host.finish()).toMatch(/did B .*did A/s);
});

test.each(["tasks", "chain"])("%s with verify complete after a repair", (field) => {
	const host = oldHost(["failed", "passed"]);
	host.call({ [field]: STEPS, verify: "make" });
	expect(host.finish().match(/completed|did more/g)).toEqual(["did more", "completed", "completed"]);
});

test("a message for a queued background run is in run.task", () => {
	const host = oldHost();
	host.call({ tasks: STEPS, background: true });
	host.call({ run: "2", task: "Also C" });
	expect(host.finish()).toContain("did B {previous}\n\nAlso C");
});

test("an undo shows in the run, and the status lists it", () => {
	const host = oldHost();
	host.call(STEPS[0]);
	host.finish();
	host.send({ type: "undone", id: "1" });
	expect(host.runs.ended[0].undone).toBe(true);
	expect(statusForModel(SITUATION, host.runs).text).toContain("run 1 (fixer): completed");
});
