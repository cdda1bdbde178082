// Checks the harness from the model's side. Run it with `node examples/ai-sdk/conformance.ts`.
import { jsonSchema, tool } from "ai";
import type { Situation } from "pi-orchestrator";
import { type Adapter, checkConformance, checkWorkerConformance } from "pi-orchestrator/testing";
import { createHarness } from "./harness.ts";
import { type Request, scriptedModel } from "./scripted-model.ts";
import { type Shell, workersOn } from "./worker.ts";

const stub = tool({ inputSchema: jsonSchema({ type: "object" }), execute: () => "ran" });

function start(situation: Situation): Adapter {
	let { tools } = situation;
	let seen: Request = { instructions: "", offered: [], messages: [], results: [] };
	const forEachTool = <Value>(value: Value): Record<string, Value> =>
		Object.fromEntries(tools.map(({ name }) => [name, value]));
	// This model tries every tool, offered or not.
	const model = scriptedModel((request) => {
		seen = request;
		return request.results.length === 0 ? forEachTool({ action: "status" }) : "Done.";
	});
	const harness = createHarness(situation, model, () => forEachTool(stub));
	return {
		send(event) {
			if (event.type === "toolsChanged") tools = event.tools;
			harness.dispatch(event);
		},
		async view() {
			const { steps } = await harness.prompt("Try every tool.");
			const callable = steps.flatMap((step) => step.toolResults.map(({ toolName }) => toolName));
			return { active: seen.offered, callable, policy: seen.instructions, label: harness.label() };
		},
	};
}

const host = { builtins: ["shell", "read_file", "write_file", "delete_file"], defaults: ["shell", "read_file"] };
await checkConformance(start, { host, seed: 1, numRuns: 50 });

const shell: Shell = async (command) => ({ outcome: command === "true" ? "passed" : "failed", output: "" });
await checkWorkerConformance(
	(model) =>
		workersOn(
			scriptedModel(({ messages, signal }) => model(messages, signal)),
			() => ({ shell: stub }),
			shell,
		),
	{ commands: { passing: "true", failing: "false" } },
);
console.log("The harness conforms.");
