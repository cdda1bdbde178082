import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { runInNewContext } from "node:vm";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { startRpc } from "../../support/rpc.ts";
import { createSandbox, PI_CLI, ROOT, writeFiles } from "../../support/sandbox.ts";
import { call, play, steps, write } from "../../support/scene.ts";
import { startModel } from "../../support/scripted-model.ts";
import { codeSamples } from "./code-samples.ts";
import { run, userEnv } from "./run.ts";

const SLOW = 300_000;
const temporaryFolder = realpathSync(mkdtempSync(join(tmpdir(), "orchestrator-package-")));
const source = join(temporaryFolder, "repos", "someone", "pi-orchestrator");
/** Projects that depend on the tarball: on nothing else, and on what the examples use too. */
const bare = join(temporaryFolder, "bare");
const consumer = join(temporaryFolder, "consumer");
let tarball = "";

const bin = (name) => join(ROOT, "node_modules", ".bin", name);
function link(folder, name) {
	mkdirSync(dirname(join(folder, name)), { recursive: true });
	symlinkSync(join(ROOT, name), join(folder, name));
}

/** Commits the working tree to a repository of its own, so that nothing is built in the checkout. */
async function copyWorkingTree() {
	const listed = await run(ROOT, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard");
	for (const file of listed.split("\0").filter((name) => name && existsSync(join(ROOT, name))))
		cpSync(join(ROOT, file), join(source, file));
	const settings = ["user.name=test", "user.email=test@example.com", "commit.gpgsign=false"].flatMap((s) => ["-c", s]);
	for (const args of [["init"], ["add", "-A"], ["commit", "-m", "all"]]) await run(source, "git", ...settings, ...args);
}

beforeAll(async () => {
	await copyWorkingTree();
	link(source, "node_modules");
	await run(source, "npm", "pack", "--pack-destination", temporaryFolder);
	tarball = join(
		temporaryFolder,
		readdirSync(temporaryFolder).find((name) => name.endsWith(".tgz")),
	);
	writeFiles(bare, { "package.json": { private: true, type: "module" } });
	await run(bare, "npm", "install", tarball);
	cpSync(bare, consumer, { recursive: true });
	for (const name of ["@earendil-works", "@types/node", "ai", "fast-check"]) link(consumer, `node_modules/${name}`);
	cpSync(join(source, "examples"), join(consumer, "examples"), { recursive: true });
}, SLOW);
afterAll(() => rmSync(temporaryFolder, { recursive: true, force: true }), SLOW);

describe("the core, with neither pi nor fast-check installed", () => {
	const USE = `import { decodeAgent, parseConfig, project } from "pi-orchestrator";
		const { agent } = decodeAgent("---\\ndescription: Looks.\\ntools: [read]\\n---\\nLook.", "scout.md");
		const { config } = parseConfig('{"keepTools": ["READ"], /* and no more */}');
		const tools = ["delegate", "read", "bash"].map((name) => ({ name, enabled: true, builtin: name !== "delegate" }));
		const { active, label } = project({ tools, config, engagement: "engaged", fleet: [agent] });
		console.log(active.join() + " " + label);`;
	const OUTPUT = "delegate,read orchestrator: engaged · fleet: scout";

	test("works in Node", async () => {
		const installed = readdirSync(join(bare, "node_modules"));
		expect(installed.filter((name) => ["@earendil-works", "fast-check"].includes(name))).toEqual([]);
		expect(await run(bare, process.execPath, "--input-type=module", "-e", USE)).toBe(`${OUTPUT}\n`);
	});

	test("bundles for a browser, and works without Node's globals", async () => {
		const { build } = createRequire(join(ROOT, "node_modules/tsup/package.json"))("esbuild");
		const stdin = { contents: USE, resolveDir: bare };
		const { outputFiles, warnings } = await build({ stdin, bundle: true, platform: "browser", write: false });
		const printed = [];
		runInNewContext(outputFiles[0].text, { TextEncoder, console: { log: (line) => printed.push(line) } });
		expect({ printed, warnings }).toEqual({ printed: [OUTPUT], warnings: [] });
	});

	test("has types that need neither Node's nor pi's", { timeout: SLOW }, async () => {
		writeFiles(bare, {
			"use.ts": `import { defaultConfig } from "pi-orchestrator";
				export const turns: number = defaultConfig.maxTurns;
				// @ts-expect-error
				export const wrong: number = defaultConfig.keepTools;`,
			"tsconfig.json": { compilerOptions: { strict: true, module: "nodenext", lib: ["es2023"], types: [] } },
		});
		expect(await run(bare, bin("tsc"), "--noEmit")).toBe("");
	});
});

describe("the examples", () => {
	const example = (file) => run(consumer, process.execPath, join("examples", file));

	test("a pi SDK session delegates to a worker that uses a custom tool", async () => {
		const output = await example("pi-sdk.ts");
		expect(output).toContain("The model is scripted");
		expect(output).toContain("The orchestrator is offered: delegate\nThe worker is offered: stock\n");
		expect(output).toMatch(/<answer run="1">\n42 bolts\n[\s\S]*completed/);
		expect(output).toContain('Saved: {"enabled":false}');
	});

	test("the AI SDK harness blocks a direct call, delegates and restores", async () => {
		const output = await example("ai-sdk/main.ts");
		expect(output).toContain(
			"The main agent is offered: delegate\nThe worker is offered: shell, read_file, write_file\n",
		);
		expect(output).toMatch(/write_file is blocked[\s\S]*Corrected the greeting[\s\S]*completed/);
		expect(output).not.toContain("no files changed");
		expect(output).toContain("greeting.txt: Hello\n");
		expect(output).toContain(
			"auto · fleet: editor\nThe main agent is offered: shell, read_file, write_file, delegate\n",
		);
	});

	test("the AI SDK harness conforms", async () => {
		expect(await example("ai-sdk/conformance.ts")).toBe("The harness conforms.\n");
	});
});

describe("the tarball", { timeout: SLOW }, () => {
	test("has types that compile the examples and every code sample in the docs", async () => {
		const samples = codeSamples(source);
		expect(Object.keys(samples)).not.toEqual([]);
		const compilerOptions = { strict: true, module: "nodenext", target: "es2024", types: ["node"], skipLibCheck: true };
		writeFiles(join(consumer, "samples"), samples);
		writeFiles(consumer, { "tsconfig.json": { compilerOptions, include: ["examples", "samples"] } });
		const flags = ["--noEmit", "--allowImportingTsExtensions", "--allowJs", "--checkJs"];
		expect(await run(consumer, bin("tsc"), ...flags)).toBe("");
	});

	test("passes publint", async () => {
		expect(await run(temporaryFolder, bin("publint"), "run", tarball, "--strict")).toContain("All good");
	});

	test("passes are-the-types-wrong", async () => {
		const flags = ["--profile", "esm-only", "--no-definitely-typed"];
		expect(await run(temporaryFolder, bin("attw"), tarball, ...flags)).toContain("pi-orchestrator/testing");
	});
});

describe("pi installs it and delegates", { timeout: SLOW }, () => {
	async function installAndDelegate(spec, settings = {}) {
		const model = await startModel(play);
		const box = createSandbox(model.url, { settings });
		onTestFinished(() => {
			model.close();
			box.remove();
		});
		const env = { PI_CODING_AGENT_DIR: box.agentDir, PI_TELEMETRY: "0", PI_OFFLINE: "1" };
		await run({ cwd: box.cwd, env }, process.execPath, PI_CLI, "install", spec);
		const pi = startRpc(box);
		onTestFinished(pi.stop);
		await pi.prompt(steps(call("delegate", { agent: "worker", task: steps(write("made.txt", "by a worker")) })));
		return { offered: model.requests[0].tools, made: box.read("made.txt") };
	}
	const DELEGATED = { offered: ["delegate"], made: "by a worker" };

	/** Serves the copy of the working tree on a loopback port, one git daemon a connection. */
	async function serveGit() {
		const daemon = ["daemon", "--inetd", "--export-all", `--base-path=${join(temporaryFolder, "repos")}`];
		const server = createServer({ pauseOnConnect: true }, (socket) =>
			spawn("git", daemon, { env: userEnv, stdio: [socket, socket, "ignore"] }).on("exit", () => socket.destroy()),
		);
		await once(server.listen(0, "127.0.0.1"), "listening");
		onTestFinished(() => void server.close());
		return `git://127.0.0.1:${server.address().port}/someone/pi-orchestrator`;
	}

	test("from a built checkout", async () => {
		expect(await installAndDelegate(source)).toEqual(DELEGATED);
	});

	test("from the tarball", async () => {
		expect(await installAndDelegate(`npm:pi-orchestrator@file:${tarball}`)).toEqual(DELEGATED);
	});

	test("from a git URL, which it builds without devDependencies", async () => {
		expect(await installAndDelegate(`git:${await serveGit()}`)).toEqual(DELEGATED);
	});

	// TEST_PACKAGE_MANAGERS tries others, such as bun@1.5.0.
	const managers = (process.env.TEST_PACKAGE_MANAGERS ?? "pnpm@10.34.11 pnpm@12.31.0").split(" ");
	test.each(managers)("from a git URL, with %s as its package manager", async (manager) => {
		const folder = join(temporaryFolder, manager);
		writeFiles(folder, { "package.json": { private: true } });
		await run(folder, "npm", "install", manager);
		const npmCommand = [join(folder, "node_modules", ".bin", manager.split("@")[0])];
		expect(await installAndDelegate(`git:${await serveGit()}`, { npmCommand })).toEqual(DELEGATED);
	});
});
