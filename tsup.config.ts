import type { Options } from "tsup";

type Plugin = NonNullable<Options["esbuildPlugins"]>[number];

/** jsonc-parser builds tables for its formatter as it loads. We format nothing, and this lets the bundler drop them. */
const withoutFormatterTables: Plugin = {
	name: "without the formatter's tables",
	setup(build) {
		build.onResolve({ filter: /^\.\/string-intern$/ }, ({ path, resolveDir }) => ({
			path: `${resolveDir}/${path}.js`,
			sideEffects: false,
		}));
	},
};

/** The YAML parser is a quarter of the bundle, and only an agent file with a list or a map needs it. */
const yamlWhenNeeded: Plugin = {
	name: "yaml when needed",
	setup(build) {
		build.onResolve({ filter: /^yaml$/ }, ({ path }) => ({ path, namespace: "later" }));
		build.onResolve({ filter: /./, namespace: "later" }, ({ path }) => ({ path, external: true }));
		build.onLoad({ filter: /./, namespace: "later" }, () => ({
			contents: 'export const parseDocument = (...args) => require("./yaml.cjs").parseDocument(...args);',
		}));
	},
};

/** esbuild escapes all but patterns. With one character left, V8 would hold the whole source at twice the size. */
const asAscii = (code: string): string =>
	code.replace(/[\u0080-\uffff]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);

const shared: Options = {
	format: "esm",
	target: "es2023",
	splitting: false,
	dts: Boolean(process.env.BUILD_TYPES),
	removeNodeProtocol: false,
	external: [/^node:/, "fast-check"],
	// Loaded file by file, these would take longer than all the rest of start-up.
	noExternal: [/^(fp-ts|io-ts|jsonc-parser|yaml)/],
	esbuildPlugins: [withoutFormatterTables],
	esbuildOptions(options) {
		// The ES module builds can be tree-shaken, and need nothing from Node.
		options.alias = { "fp-ts/lib": "fp-ts/es6", "io-ts/lib": "io-ts/es6" };
		options.mainFields = ["module", "main"];
		options.platform = "neutral";
	},
};

export default [
	{
		...shared,
		entry: { index: "src/index.ts", extension: "src/shell/extension.ts", testing: "src/testing/index.ts" },
	},
	// What src/shell/pi/entry.ts loads: the extension as a function of the `require` that supplies pi's modules.
	{
		...shared,
		entry: { hosted: "src/shell/extension.ts" },
		format: "cjs",
		dts: false,
		shims: true,
		// Node reads and checksums the source at every start. dist/extension.js is the same code, to be read.
		minify: true,
		esbuildPlugins: [withoutFormatterTables, yamlWhenNeeded],
		plugins: [{ name: "ascii", renderChunk: (code) => ({ code: asAscii(code) }) }],
		// The parentheses make V8 compile the body at once, which puts it in Node's compile cache.
		banner: { js: "module.exports = (function (require, module) {" },
		footer: { js: "return module.exports;\n});" },
	},
	{ ...shared, entry: { yaml: "src/core/agents/yaml.ts" }, format: "cjs", dts: false },
] satisfies Options[];
