// A harness without pi, on the Vercel AI SDK. Run it with `node examples/ai-sdk/main.ts`.
import { jsonSchema, type ToolSet, tool } from "ai";
import { DELEGATE, defaultConfig, type Tool } from "pi-orchestrator";
import { createHarness } from "./harness.ts";
import { scriptedModel } from "./scripted-model.ts";
import type { Shell } from "./worker.ts";

const files = new Map([["greeting.txt", "Helo"]]);
const inputSchema = jsonSchema<{ path: string; text?: string }>({
	type: "object",
	properties: { path: { type: "string" }, text: { type: "string" } },
	required: ["path"],
});
/** Stands in for a real shell. */
const spellcheck: Shell = async () =>
	files.get("greeting.txt") === "Hello" ? { outcome: "passed", output: "" } : { outcome: "failed", output: "A typo." };
const toolbox: ToolSet = {
	shell: tool({
		inputSchema: jsonSchema<{ command: string }>({ type: "object", properties: { command: { type: "string" } } }),
		execute: ({ command }) => spellcheck(command, new AbortController().signal),
	}),
	read_file: tool({ inputSchema, execute: ({ path }) => files.get(path) ?? "No such file." }),
	write_file: tool({ inputSchema, execute: ({ path, text = "" }) => files.set(path, text).has(path) }),
	delete_file: tool({ inputSchema, execute: ({ path }) => files.delete(path) }),
};
const host = { builtins: Object.keys(toolbox), defaults: ["shell", "read_file", "write_file"] };
const tools: Tool[] = [
	...host.builtins.map((name) => ({ name, builtin: true, enabled: host.defaults.includes(name) })),
	{ name: DELEGATE, builtin: false, enabled: true },
];
const editor = { name: "editor", description: "Corrects text.", prompt: "Correct the text, then report." };

const fix = { write_file: { path: "greeting.txt", text: "Hello" } };
const model = scriptedModel(({ instructions, offered, messages, results }) => {
	const isWorker = instructions.startsWith(editor.prompt);
	if (results.length === 0) console.log(`The ${isWorker ? "worker" : "main agent"} is offered: ${offered.join(", ")}`);
	if (isWorker) return results.length === 0 ? fix : "Corrected the greeting.";
	if (instructions === "") return "Nothing is left to do.";
	const steps = [fix, { [DELEGATE]: { verify: "spellcheck", background: true } }];
	// The result of the background run arrives as a message.
	return steps[results.length] ?? [...results, ...messages.slice(1)].join("\n");
});

console.log("The model is scripted: no request leaves this process.");
const harness = createHarness(
	{ tools, config: defaultConfig, engagement: "engaged", fleet: [editor], host },
	model,
	() => toolbox,
	spellcheck,
);
console.log(harness.label());
console.log((await harness.prompt("Correct the greeting.")).text);
console.log(`greeting.txt: ${files.get("greeting.txt")}`);

harness.dispatch({ type: "switched", to: "auto" });
console.log(harness.label());
console.log((await harness.prompt("Anything else?")).text);
