import { fileURLToPath } from "node:url";
import { type Agent, type DecodedAgent, decodeAgent } from "../../core/agents/agent.ts";
import { once } from "../../core/caches.ts";
import { readText } from "../paths.ts";

export const SHIPPED = fileURLToPath(new URL("../agents", import.meta.url));
const DECODED_BY_BUILD = fileURLToPath(new URL("shipped-agents.json", import.meta.url));

const agentsByText = once(() => new Map<string, Agent>(JSON.parse(readText(DECODED_BY_BUILD))));

/** The reader's first use is a tenth of what we add to pi's start, so it only runs for a file edited since the build. */
export function decodeShipped(text: string, file: string): DecodedAgent {
	const agent = agentsByText().get(text);
	return agent ? { agent: { ...agent, file } } : decodeAgent(text, file);
}
