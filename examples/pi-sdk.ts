// The orchestrator inside a pi SDK session: config, fleet and storage come from code, and there is no CLI.
// The model is scripted, so this needs no API key. Run it with `node examples/pi-sdk.ts`.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import {
	contentText,
	type FauxResponseFactory,
	fauxAssistantMessage,
	fauxProvider,
	fauxToolCall,
	getCurrentTools,
} from "@earendil-works/pi-ai";
import {
	createAgentSession,
	DefaultResourceLoader,
	ModelRuntime,
	SessionManager,
	SettingsManager,
	type ToolDefinition,
} from "@earendil-works/pi-coding-agent";
import { createOrchestrator } from "pi-orchestrator/extension";

const saved: Record<string, unknown> = {};
const orchestrator = createOrchestrator({
	config: { keepTools: ["delegate"], maxTurns: 10 },
	fleet: [{ name: "clerk", description: "Looks up stock.", prompt: "Report exact numbers.", tools: ["stock"] }],
	storage: { load: () => saved, save: ({ key, value }) => Object.assign(saved, { [key]: value }) },
});

const stock: ToolDefinition = {
	name: "stock",
	label: "Stock",
	description: "Counts the bolts in the warehouse.",
	parameters: { type: "object", properties: {} },
	execute: async () => ({ content: [{ type: "text", text: "42 bolts" }], details: {} }),
};

/** Calls `delegate` if it is offered and `stock` if not, then repeats the result. */
const script: FauxResponseFactory = ({ messages }) => {
	const last = messages.at(-1);
	if (last?.role === "toolResult") return fauxAssistantMessage(contentText(last.content));
	const offered = getCurrentTools(messages).map(({ name }) => name);
	const isMain = offered.includes("delegate");
	console.log(`${isMain ? "The orchestrator" : "The worker"} is offered: ${offered.join(", ")}`);
	const call = isMain
		? fauxToolCall("delegate", { agent: "clerk", task: "Count the bolts." })
		: fauxToolCall("stock", {});
	return fauxAssistantMessage(call, { stopReason: "toolUse" });
};
const scripted = fauxProvider({ provider: "scripted" });
scripted.setResponses([script, script, script, script]);

// An empty folder keeps your own pi settings and credentials out of this.
const folder = mkdtempSync(join(tmpdir(), "pi-sdk-example-"));
const modelRuntime = await ModelRuntime.create({ authPath: join(folder, "auth.json"), modelsPath: null });
modelRuntime.registerNativeProvider(scripted.provider);
const shared = { cwd: folder, agentDir: folder, settingsManager: SettingsManager.inMemory() };
const resourceLoader = new DefaultResourceLoader({ ...shared, extensionFactories: [orchestrator] });
await resourceLoader.reload();
const { session } = await createAgentSession({
	...shared,
	resourceLoader,
	modelRuntime,
	model: scripted.getModel(),
	customTools: [stock],
	sessionManager: SessionManager.inMemory(folder),
});

try {
	console.log("The model is scripted: no request leaves this process.");
	await session.prompt("How many bolts do we have?");
	console.log(session.getLastAssistantText());
	await session.prompt("/orchestrator off");
	console.log(`Saved: ${JSON.stringify(saved)}`);
} finally {
	session.dispose();
	await modelRuntime.dispose();
	rmSync(folder, { recursive: true, force: true });
}
