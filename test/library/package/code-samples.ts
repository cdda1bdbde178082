import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";

const FENCE = /^[ \t]*(`{3,}|~{3,})[ \t]*(\w*).*\n([\s\S]*?)^[ \t]*\1/gm;
const EXTENSIONS = { ts: "mts", typescript: "mts", mts: "mts", js: "mjs", javascript: "mjs", mjs: "mjs" };

/** Every TypeScript and JavaScript block in the README and the docs, as a module named after its page and line. */
export function codeSamples(root) {
	const samples = globSync(["README.md", "docs/**/*.md"], { cwd: root }).flatMap((page) => {
		const text = readFileSync(join(root, page), "utf8");
		return [...text.matchAll(FENCE)].flatMap(({ 2: language, 3: code, index }) => {
			const extension = EXTENSIONS[language.toLowerCase()];
			return extension ? [[`${page}.line-${text.slice(0, index).split("\n").length}.${extension}`, code]] : [];
		});
	});
	return Object.fromEntries(samples);
}
