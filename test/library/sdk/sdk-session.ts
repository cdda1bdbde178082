import { join } from "node:path";
import {
	createAgentSession,
	DefaultResourceLoader,
	ModelRuntime,
	SessionManager,
} from "@earendil-works/pi-coding-agent";
import { createOrchestrator } from "../../../src/shell/extension.ts";

export const CLERK = { name: "clerk", description: "Looks up stock.", prompt: "Report exact numbers." };

const stock = {
	name: "stock",
	label: "Stock",
	description: "Counts bolts.",
	parameters: { type: "object", properties: {} },
	execute: async () => ({ content: [{ type: "text", text: "42 bolts" }], details: {} }),
};

/** A session made with pi's SDK in a sandbox. With `notify`, its extensions are bound to a UI that has only that. */
export async function sdkSession({ cwd, agentDir }, options, notify) {
	const extensionFactories = [createOrchestrator({ fleet: [CLERK], ...options })];
	const resourceLoader = new DefaultResourceLoader({ cwd, agentDir, extensionFactories });
	await resourceLoader.reload();
	const modelRuntime = await ModelRuntime.create({
		authPath: join(agentDir, "auth.json"),
		modelsPath: join(agentDir, "models.json"),
	});
	const { session } = await createAgentSession({
		cwd,
		agentDir,
		resourceLoader,
		modelRuntime,
		customTools: [stock],
		sessionManager: SessionManager.inMemory(cwd),
	});
	if (notify) await session.bindExtensions({ mode: "rpc", uiContext: { notify, setWidget() {} } });
	return session;
}
