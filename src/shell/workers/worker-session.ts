import type { Api, Model } from "@earendil-works/pi-ai";
import { type AgentSession, createAgentSession, createExtensionRuntime } from "@earendil-works/pi-coding-agent";
import { modelName } from "../../core/agents/models.ts";
import { modelGone } from "../../core/workers/sentences.ts";
import type { Parent } from "../pi/parent.ts";
import { ownExtension } from "../pi/workers/shared-hooks.ts";
import { createCallPath } from "./calls/call-path.ts";
import { createStandIns } from "./calls/stand-ins.ts";
import { aroundTurnEnd } from "./hooks/around-turn-end.ts";
import { inProjectTerms } from "./hooks/calls-in-history.ts";
import { usersHooks } from "./hooks/users-hooks.ts";
import type { Requests } from "./requests.ts";
import { createRequests } from "./requests.ts";
import type { RunScope } from "./run-scope.ts";
import { inheritGuidance, resourcesFor } from "./worker-prompt.ts";

export interface WorkerSession {
	readonly scope: RunScope;
	readonly session: AgentSession;
	readonly requests: Requests;
}

function modelOf({ session }: Parent, name = ""): Model<Api> {
	// The parent's model need not be in the registry.
	if (session.model && modelName(session.model) === name) return session.model;
	const slash = name.indexOf("/");
	const model = session.modelRuntime.getModel(name.slice(0, slash), name.slice(slash + 1));
	if (!model) throw new Error(modelGone(name));
	return model;
}

/** A session with a context of its own, whose every call and request passes the user's live hooks. */
export async function createWorkerSession(scope: RunScope): Promise<WorkerSession> {
	const { parent, job, workspace, transcript } = scope;
	const runtime = createExtensionRuntime();
	const calls = createCallPath(scope);
	const standIns = createStandIns(scope, calls, runtime);
	const requests = createRequests(scope);
	const prompt = ownExtension("worker's prompt", { before_agent_start: (event) => inheritGuidance(parent, event) });
	const hooks = [calls.first, ...inProjectTerms(scope, aroundTurnEnd(scope, usersHooks(scope))), calls.last];
	const extensions = [prompt, standIns.extension, requests.extension, ...hooks];
	const { session } = await createAgentSession({
		cwd: workspace.cwd,
		model: modelOf(parent, job.run.model),
		thinkingLevel: job.run.thinking,
		modelRuntime: parent.session.modelRuntime,
		settingsManager: requests.settings,
		sessionManager: transcript.manager,
		resourceLoader: resourcesFor(scope, { extensions, errors: [], runtime }),
		noTools: "builtin",
	});
	session.agent.steeringMode = "all";
	session.extensionRunner.onError((error) => parent.session.extensionRunner.emitError(error));
	standIns.bind(session);
	requests.bind(session);
	session.subscribe((event) => {
		if (event.type === "turn_end" && event.toolResults.length > 0 && !job.signal.aborted) standIns.update();
	});
	return { scope, session, requests };
}
