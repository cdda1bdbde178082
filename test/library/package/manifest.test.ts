import { readFileSync } from "node:fs";
import { join } from "node:path";
import { subset } from "semver";
import { expect, test } from "vitest";
import { ROOT } from "../../support/sandbox.ts";

const readJson = (name) => JSON.parse(readFileSync(join(ROOT, name), "utf8"));
const { packages } = readJson("package-lock.json");

test("every package that users install accepts every Node that pi accepts", () => {
	const piAccepts = packages["node_modules/@earendil-works/pi-coding-agent"].engines.node;
	const installed = Object.entries(packages).filter(([, { dev }]) => !dev);
	const tooStrict = installed.filter(([, { engines }]) => !subset(piAccepts, engines?.node ?? "*"));
	expect(installed.map(([path]) => path)).toContain("node_modules/write-file-atomic");
	expect(tooStrict.map(([path, { engines }]) => `${path} needs ${engines.node}`)).toEqual([]);
});

test("the published package runs no script when it is installed", () => {
	expect(Object.keys(readJson("package.json").scripts).filter((name) => /^(pre|post)?install$/.test(name))).toEqual([]);
});
