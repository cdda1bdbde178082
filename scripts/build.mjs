// Builds dist. pi installs a git package without devDependencies, so tsup may have to be fetched for the occasion.
import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const withTypes = process.argv.includes("--types");
const manifestIn = (folder) => JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));

function bundleWithToolsIn(folder) {
	const tsup = join(folder, "node_modules", "tsup");
	const env = { ...process.env, BUILD_TYPES: withTypes ? "1" : "" };
	execFileSync(process.execPath, [join(tsup, manifestIn(tsup).bin.tsup), "--silent"], { env, stdio: "inherit" });
}

/** Uses the package manager that is running this script, since the user may have no other. */
function fetchToolsInto(folder) {
	const manager = process.env.npm_execpath;
	if (!manager) throw new Error("tsup is not installed. Run npm install first.");
	const { tsup, typescript } = manifestIn(".").devDependencies;
	writeFileSync(join(folder, "package.json"), JSON.stringify({ private: true, dependencies: { tsup, typescript } }));
	// pnpm 10 puts temporary folders inside the project, where it would install the project's workspace instead.
	writeFileSync(join(folder, "pnpm-workspace.yaml"), "packages: []\n");
	const [program, ...args] = /\.[cm]?js$/.test(manager) ? [process.execPath, manager] : [manager];
	execFileSync(program, [...args, "install", "--ignore-scripts"], { cwd: folder, stdio: "pipe" });
}

if (withTypes) rmSync("dist", { recursive: true, force: true });
if (existsSync("node_modules/tsup")) {
	bundleWithToolsIn(".");
} else {
	const folder = mkdtempSync(join(tmpdir(), "pi-orchestrator-build-"));
	try {
		fetchToolsInto(folder);
		bundleWithToolsIn(folder);
	} finally {
		rmSync(folder, { recursive: true, force: true });
	}
}
copyFileSync("src/shell/pi/entry.ts", "dist/orchestrator.ts");

const { configSchema, decodeAgent } = await import("../dist/index.js");
writeFileSync("dist/orchestrator.schema.json", `${JSON.stringify(configSchema, null, "\t")}\n`);

const shipped = readdirSync("agents").map((name) => {
	const text = readFileSync(join("agents", name), "utf8");
	return [text, decodeAgent(text, name).agent];
});
writeFileSync("dist/shipped-agents.json", JSON.stringify(shipped));
