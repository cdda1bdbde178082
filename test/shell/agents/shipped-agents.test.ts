import { cpSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { decodeAgent } from "../../../src/core/agents/agent.ts";
import { startRpc } from "../../support/rpc.ts";
import { ROOT, writeFiles } from "../../support/sandbox.ts";
import { call, scene, steps } from "../../support/scene.ts";

const read = (...path) => readFileSync(join(ROOT, ...path), "utf8");

test("the build's reading of each shipped agent is the reader's", () => {
	const built = new Map(JSON.parse(read("dist/shipped-agents.json")));
	const names = readdirSync(join(ROOT, "agents"));
	expect(built.size).toBe(names.length);
	for (const name of names) {
		const text = read("agents", name);
		expect({ agent: built.get(text) }).toEqual(decodeAgent(text, name));
	}
});

test("a restriction added to a shipped file after the build binds its agent", async () => {
	const box = await scene();
	const installed = join(box.root, "installed");
	for (const name of ["dist", "agents", "package.json"]) {
		cpSync(join(ROOT, name), join(installed, name), { recursive: true });
	}
	symlinkSync(join(ROOT, "node_modules"), join(installed, "node_modules"));
	writeFiles(installed, { "agents/worker.md": read("agents/worker.md").replace("---\n", "---\nblockTools: bash\n") });
	const pi = startRpc(box, ["-e", installed]);
	onTestFinished(() => pi.stop());
	await pi.prompt(steps(call("delegate", { agent: "worker", task: "Look." }), "done"));
	const [{ tools }] = box.workerRequests();
	expect(tools).toContain("edit");
	expect(tools).not.toContain("bash");
});
