import { APICallError, jsonSchema, tool } from "ai";
import { expect, test, vi } from "vitest";
import { scriptedModel } from "../../../examples/ai-sdk/scripted-model.ts";
import { workersOn } from "../../../examples/ai-sdk/worker.ts";
import { fakeHost } from "./fake-host.ts";

/** The example's worker, whose one tool runs `onRead`. */
function exampleHost(script, config = {}, onRead = () => "text") {
	const model = scriptedModel(script);
	const toolbox = () => ({ read_file: tool({ inputSchema: jsonSchema({ type: "object" }), execute: onRead }) });
	return { ...fakeHost({ config, startWorker: workersOn(model, toolbox) }), requests: model.doGenerateCalls };
}
const READ = { read_file: {} };

test("a message that is typed during a tool call is in the next request", async () => {
	const script = ({ results, messages }) => (results.length === 0 ? READ : messages.at(-1));
	const host = exampleHost(script, {}, () => host.tell({ text: "Keep legacy.js" }));
	expect((await host.call({ task: "A" })).text).toMatch(/Keep legacy\.js.*completed.*1 tool call/s);
	expect(host.requests).toHaveLength(2);
});

test("a model that never wraps up gets a last request in which it can only answer", async () => {
	const host = exampleHost(() => (host.requests.at(-1).toolChoice.type === "none" ? "Half done." : READ), {
		maxTurns: 1,
	});
	expect((await host.call({ task: "A" })).text).toMatch(/Half done\..*did not wrap up.*6 tool calls/s);
});

test("a rate limit is waited out", async () => {
	const refusal = { message: "Slow down", statusCode: 429, responseHeaders: { "retry-after": "30" } };
	const host = exampleHost(() => (host.clock.now() < 30_000 ? Promise.reject(new APICallError(refusal)) : "Done."));
	const result = host.call({ task: "A" });
	await vi.waitFor(() => expect(host.state().live[0].waiting).toBe("rate limit: waits 30s"), { timeout: 30_000 });
	await host.clock.pass(30_000);
	expect((await result).text).toContain("completed");
	expect(host.requests).toHaveLength(2);
});
