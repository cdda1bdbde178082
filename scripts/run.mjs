// Runs a command with a Node that pi accepts, the dependencies installed and the package built.
// This file must itself run on old Node versions.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const tools = join(root, ".cache", "tools");
const env = {
	...process.env,
	PATH: [join(root, "node_modules", ".bin"), join(tools, "bin"), process.env.PATH].join(delimiter),
};
const output = (command, ...args) => spawnSync(command, args, { env, encoding: "utf8" }).stdout;

function run(command, ...args) {
	const { status, error } = spawnSync(command, args, { cwd: root, env, stdio: "inherit" });
	if (error) console.error(`Cannot run ${command}: ${error.message}`);
	if (status !== 0) process.exit(status ?? 1);
}

const command = process.argv.slice(2);
const [major, minor] = output("node", "-p", "process.versions.node").split(".").map(Number);
const missing = [];
if (major < 22 || (major === 22 && minor < 19)) missing.push("nodejs=24");
// The demo and the tests keep pi offline, where it cannot download its search programs.
if (command[0] !== "pi" && !output("rg", "--version")) missing.push("ripgrep");
if (command[0] === "vitest" && !output("fd", "--version") && !output("fdfind", "--version")) missing.push("fd-find");
if (command[0] === "vitest" && !output("tmux", "-V")) missing.push("tmux");

if (missing.length > 0) {
	if (!output("micromamba", "--version")) {
		const names = missing.join(", ").replace("nodejs=24", "Node 22.19 or later");
		console.error(`Please install ${names}. With micromamba on PATH, this command fetches what is missing itself.`);
		process.exit(1);
	}
	console.error(`Fetching ${missing.join(", ")} from conda-forge into ${tools}`);
	run("micromamba", existsSync(tools) ? "install" : "create", "-qy", "-p", tools, "-c", "conda-forge", ...missing);
}
if (!existsSync(join(root, "node_modules", ".bin", "vitest"))) run("npm", "ci", "--include=dev", "--ignore-scripts");
run("node", "scripts/build.mjs");
run(...command);
