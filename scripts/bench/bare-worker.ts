// The least that a package can do: a pi session for each task, with no guards, background, record or receipt. What it
// takes is pi's own work for a worker, which every contender pays too.
import {
	AgentSession,
	createAgentSession,
	createExtensionRuntime,
	SessionManager,
} from "@earendil-works/pi-coding-agent";

function sessionOf(pi) {
	const { prototype } = AgentSession;
	const original = prototype.getActiveToolNames;
	let session = null;
	prototype.getActiveToolNames = function () {
		session = this;
		return [];
	};
	pi.getActiveTools();
	prototype.getActiveToolNames = original;
	return session;
}

async function work({ model, modelRuntime, settingsManager, resourceLoader }, task, cwd) {
	const extensions = { extensions: [], errors: [], runtime: createExtensionRuntime() };
	const { session } = await createAgentSession({
		cwd,
		model,
		modelRuntime,
		settingsManager,
		sessionManager: SessionManager.inMemory(cwd),
		resourceLoader: Object.assign(Object.create(resourceLoader), {
			getExtensions: () => extensions,
			getSystemPrompt: () => "Do the task.",
		}),
	});
	await session.prompt(task);
	const text = session.getLastAssistantText();
	session.dispose();
	return { type: "text", text };
}

export default function (pi) {
	let parent = null;
	pi.on("session_start", () => {
		parent = sessionOf(pi);
		pi.setActiveTools(["delegate"]);
	});
	pi.registerTool({
		name: "delegate",
		label: "Delegate",
		description: "Runs workers.",
		parameters: { type: "object" },
		async execute(_id, args, _signal, _onUpdate, { cwd }) {
			const content = await Promise.all((args.tasks ?? [args]).map(({ task }) => work(parent, task, cwd)));
			return { content, details: {} };
		},
	});
}
