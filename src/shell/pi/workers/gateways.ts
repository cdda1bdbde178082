import {
	createCodemodeExtension,
	createToolSearchExtension,
	type Extension,
	type ExtensionAPI,
	type ExtensionRuntime,
	type ToolDefinition,
} from "@earendil-works/pi-coding-agent";
import type { Parent } from "../parent.ts";
import { ownExtension } from "./shared-hooks.ts";

/** The methods of the extension API that the gateways call later, and that a runtime has under the same names. */
const FROM_RUNTIME = ["appendEntry", "getActiveTools", "getAllTools", "getSettings", "setActiveTools"] as const;

/**
 * A gateway reaches the tools of its own session, so a worker needs its own. pi has no loader for a single factory, so
 * the factory is handed the few parts of the API that it uses.
 */
export function createGateway(
	name: string,
	{ handlers }: Extension,
	runtime: ExtensionRuntime,
	getPendingNamespaces: ExtensionAPI["getPendingNamespaces"],
): ToolDefinition | undefined {
	let gateway: ToolDefinition | undefined;
	const api: ExtensionAPI = Object.assign(Object.create(runtime), {
		getPendingNamespaces,
		registerTool(definition: ToolDefinition): void {
			gateway = definition;
		},
		on(event: string, handler: () => Promise<unknown>): void {
			handlers.set(event, [...(handlers.get(event) ?? []), handler]);
		},
	});
	const factory = name === "codemode" ? createCodemodeExtension() : createToolSearchExtension();
	factory(api);
	return gateway;
}

/** Each factory must make its tool from what it is handed. */
export function gatewaysWork({ session }: Parent): boolean {
	const { runtime } = session.resourceLoader.getExtensions();
	const isMade = (name: string): boolean =>
		createGateway(name, ownExtension("probe", {}), runtime, () => [])?.name === name;
	return FROM_RUNTIME.every((name) => typeof runtime[name] === "function") && ["codemode", "tool_search"].every(isMade);
}
