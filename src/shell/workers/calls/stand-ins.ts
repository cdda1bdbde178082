import type { AgentSession, Extension, ExtensionRuntime, ToolDefinition } from "@earendil-works/pi-coding-agent";
import { isAlwaysCallable, keepsExposure, needsOwnGateway } from "../../../core/pi/exposure.ts";
import type { Tool } from "../../../core/tools/tool.ts";
import { createGateway } from "../../pi/workers/gateways.ts";
import { ownExtension, setTools } from "../../pi/workers/shared-hooks.ts";
import type { RunScope } from "../run-scope.ts";
import type { CallPath } from "./call-path.ts";

/** The parent's tools as a worker's session holds them. */
export interface StandIns {
	readonly extension: Extension;
	/** Names the session, once it has been made from the extension. */
	readonly bind: (session: AgentSession) => void;
	/** Follows the tools that have come and gone in the parent. */
	readonly update: () => void;
}

const declaredNames = ({ tools }: Extension): string[] =>
	[...tools.values()]
		.filter(({ definition }) => !isAlwaysCallable(definition.exposure))
		.map(({ definition }) => definition.name);

export function createStandIns(scope: RunScope, calls: CallPath, runtime: ExtensionRuntime): StandIns {
	const { parent, gate } = scope;
	const extension = ownExtension("worker", {});
	const gateways = new Map<string, ToolDefinition | undefined>();
	let session: AgentSession | undefined;
	let held = "";

	function gateway(name: string): ToolDefinition | undefined {
		if (gate.state().brokenParts.includes("gateways")) return undefined;
		const pending = (): ReturnType<typeof parent.pi.getPendingNamespaces> =>
			parent.pi.getPendingNamespaces().map(({ namespace, ready }) => {
				const updated = ready.then(update);
				updated.catch(() => {});
				return { namespace, ready: updated };
			});
		if (!gateways.has(name)) gateways.set(name, createGateway(name, extension, runtime, pending));
		return gateways.get(name);
	}

	function standIn(tool: Tool): ToolDefinition[] {
		const isGateway = needsOwnGateway(tool);
		const definition = isGateway ? gateway(tool.name) : parent.session.getToolDefinition(tool.name);
		if (!definition) return [];
		function real(): ToolDefinition | undefined {
			// The hooks have just waited for the servers that a gateway's call may reach.
			if (isGateway) update();
			return isGateway ? definition : parent.session.getToolDefinition(tool.name);
		}
		const exposure = keepsExposure(tool) ? definition.exposure : "direct";
		const borrowed = isGateway ? {} : { exposure, prepareLoadout: undefined, directCallError: undefined };
		return [{ ...definition, ...borrowed, defaultActive: true, execute: calls.execute(tool, real) }];
	}

	function update(): void {
		gate.syncTools();
		const tools = scope.granted();
		const wanted = tools.map(({ name, scriptOnly }) => `${name} ${scriptOnly}`).join();
		if (wanted === held) return;
		held = wanted;
		setTools(extension, tools.flatMap(standIn));
		if (!session) return;
		runtime.refreshTools();
		// The worker's session has builtins of its own. None may stay on without a stand-in.
		const loaded = session.getActiveToolNames().filter((name) => extension.tools.has(name));
		session.setActiveToolsByName([...loaded, ...declaredNames(extension)]);
	}

	update();
	return {
		extension,
		update,
		bind(made) {
			session = made;
		},
	};
}
