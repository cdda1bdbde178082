// Builds dist. pi installs a git package without devDependencies, so tsup may have to be fetched for the occasion.
import { execSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";

const { devDependencies } = JSON.parse(readFileSync("package.json", "utf8"));
const fetched = ["tsup", "typescript"].map((name) => `--package=${name}@${devDependencies[name]}`).join(" ");
const installed = existsSync("node_modules/tsup");
const flags = process.argv.includes("--types") ? "--dts" : "";
execSync(`npm exec --yes --loglevel=error ${installed ? "" : fetched} -- tsup --silent ${flags}`, { stdio: "inherit" });

const { configSchema } = await import("../dist/index.js");
writeFileSync("dist/orchestrator.schema.json", `${JSON.stringify(configSchema, null, "\t")}\n`);
