// A stdio MCP server that is slow to start, and counts its starts in the file named by its argument.
import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

appendFileSync(process.argv[2], "started\n");
await sleep(1200);
const inputSchema = { type: "object", properties: { word: { type: "string" } } };
for await (const line of createInterface({ input: process.stdin })) {
	const { id, method, params } = JSON.parse(line);
	const results = {
		initialize: {
			protocolVersion: params?.protocolVersion,
			capabilities: { tools: {} },
			serverInfo: { name: "slow", version: "1" },
		},
		"tools/list": { tools: [{ name: "echo", description: "Echoes a word", inputSchema }] },
		"tools/call": { content: [{ type: "text", text: `echo ${params?.arguments?.word}` }] },
	};
	if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: results[method] ?? {} }));
}
