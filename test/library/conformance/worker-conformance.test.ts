import { expect, test } from "vitest";
import { checkWorkerConformance, WorkerConformanceError } from "../../../src/testing/index.ts";

const OPTIONS = { commands: { passing: "true", failing: "false" } };

/** A sound adapter, but for one fault. */
const adapter = (fault) => (model) => {
	const contexts = new Map();
	return ({ run, continues, signal, report }) => {
		const source = { "forgets a continued run": undefined, "shares one context": "1", sound: continues?.id };
		const messages = [...(contexts.get(source[fault in source ? fault : "sound"]) ?? [])];
		contexts.set(run.id, messages);
		return {
			steer({ text }) {
				if (fault === "repeats a message") messages.push(text);
				if (fault === "loses a message") report({ type: "heard" });
			},
			async prompt({ text }) {
				messages.push(fault === "drops the task" ? "" : text);
				if (fault !== "reports no request") report({ type: "requested" });
				const reply = model(messages, fault === "ignores the signal" ? undefined : signal);
				return { text: await (fault === "answers with an error" ? reply.catch(String) : reply) };
			},
			async verify(command) {
				const passes = fault === "passes every check" || (command === "true" && fault !== "fails every check");
				return { outcome: passes ? "passed" : "failed", output: "" };
			},
		};
	};
};

test("a sound adapter conforms", async () => {
	await expect(checkWorkerConformance(adapter(), OPTIONS)).resolves.toBeUndefined();
});

test("without commands, verify is not checked", async () => {
	await expect(checkWorkerConformance(adapter("fails every check"))).resolves.toBeUndefined();
});

test.concurrent.each([
	["drops the task", "the task reaches the model"],
	["answers with an error", "a provider's error fails the run"],
	["ignores the signal", "a stop aborts the request"],
	["repeats a message", "a message for a busy worker reaches the model once"],
	["loses a message", "a message for a busy worker reaches the model once"],
	["reports no request", "a request is reported"],
	["forgets a continued run", "a continued run has its context"],
	["shares one context", "a new run has none"],
	["fails every check", "a check that passes"],
	["passes every check", "a check that fails"],
])("an adapter that %s is caught", async (fault, rule) => {
	const failure = await checkWorkerConformance(adapter(fault), { ...OPTIONS, timeoutMs: 4000 }).catch((error) => error);
	expect(failure).toBeInstanceOf(WorkerConformanceError);
	expect(failure.broken).toContain(rule);
	expect(failure.message).toMatch(/\nrun 1 \(worker\): .*\nrequests: /s);
});
