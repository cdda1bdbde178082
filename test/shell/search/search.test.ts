import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { createGrepTool } from "@earendil-works/pi-coding-agent";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { writeFiles } from "../../support/sandbox.ts";
import { call, scene, steps } from "../../support/scene.ts";

const grep = (args) => call("grep", args);
const sceneWithGuard = (body, more) => scene({ extensions: { "guard.ts": body }, ...more });

/** The results of a scout's calls. */
async function scout(box, calls, pi = box.start(), agent = "scout") {
	await pi.delegate({ agent, task: steps(calls, "done") });
	return box.workerRequests().at(-1).results;
}

const READS_SECRET = `e.toolName === "read" && e.input.path.includes("secret")`;
const resultsOfSecrets = `const ids = new Set(e.messages.flatMap((m) => m.role === "assistant" ? m.content : []).filter((c) => c.name === "read" && c.arguments.path.includes("secret")).map((c) => c.id));`;

/** Ways to hide the files with "secret" in their paths, all of which know only `read`. */
const HIDERS = {
	block: `pi.on("tool_call", (e) => ({ block: ${READS_SECRET} }));`,
	abort: `pi.on("tool_call", (e, ctx) => { if (${READS_SECRET}) ctx.abort(); });`,
	"abort by a kept context": `let kept; pi.on("session_start", (_, ctx) => { kept = ctx; }); pi.on("tool_call", (e) => { if (${READS_SECRET}) kept.abort(); });`,
	redirect: `pi.on("tool_call", (e, ctx) => { if (e.toolName === "read") e.input.path = ${READS_SECRET} ? "/dev/null" : e.input.path.startsWith("/") ? e.input.path : ctx.cwd + "/" + e.input.path; });`,
	tool_result: `pi.on("tool_result", (e) => ${READS_SECRET} ? text("(withheld)") : undefined);`,
	context: `pi.on("context", (e) => { ${resultsOfSecrets} for (const m of e.messages) if (ids.has(m.toolCallId)) m.content = text("(withheld)").content; });`,
};

const PIECES = [
	"a",
	"b c",
	"é",
	"e\u0301x",
	"’",
	"'",
	":1: ",
	"-2- ",
	"-",
	"--x",
	"~",
	"@",
	"*",
	"[x]",
	"\n",
	"\u00a0",
	"漢",
];
const name = fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 3 }).map((pieces) => pieces.join(""));
const lines = fc.array(fc.constantFrom("needle", "a Needle.", "hay", "", "hay\r"), { minLength: 1, maxLength: 6 });
const FOLDERS = ["", "Bob’s notes/", "-d/", "secret/"];

const generated = await fc.sample(
	fc.tuple(fc.constantFrom(...FOLDERS), name, fc.constantFrom("", "", ".ts", "secret"), lines),
	50,
);
const FILES = {
	...Object.fromEntries(generated.map(([folder, start, end, text]) => [folder + start + end, text.join("\n")])),
	"-": "needle",
	"~": "needle",
	long: `needle ${"x".repeat(600)}`,
	many: "needle\nhay\n".repeat(1500),
	"secret.env": "needle=hunter2",
};

const SEARCHES = [
	{ pattern: "needle", glob: "!many", limit: 500 },
	{ pattern: "NEEDLE", ignoreCase: true, context: 1, glob: "./*.ts" },
	{ pattern: "e.", literal: true, path: "-d" },
	{ pattern: "needle", path: "Bob's notes" },
	{ pattern: "needle", path: "many", limit: 2, context: 3 },
	{ pattern: "needle", path: "many", limit: 1200 },
	{ pattern: "needle", path: "-" },
	{ pattern: "hunter", limit: 1 },
	{ pattern: "needle", path: "secret.env" },
	{ pattern: "needle", path: "link" },
	{ pattern: "needle", path: "missing" },
	{ pattern: "(" },
];

/** pi's grep gives files in no fixed order. */
const sorted = (text) => text.split("\n").sort();

test.each(Object.keys(HIDERS))(
	"under a hook that hides by %s, grep gives what pi's own does without those files",
	async (way) => {
		const box = await sceneWithGuard(HIDERS[way], { files: { ...FILES, "secret/key": "needle" } });
		symlinkSync("secret", join(box.cwd, "link"));
		const found = await scout(box, SEARCHES.map(grep));

		const secrets = [...Object.keys(FILES), "secret/key"].filter((file) => file.includes("secret"));
		writeFiles(box.cwd, Object.fromEntries(secrets.map((file) => [file, ""])));
		const own = (args) => createGrepTool(box.cwd).execute("own", args);
		const texts = SEARCHES.map((args) =>
			own(args).then(
				({ content }) => content[0].text,
				({ message }) => message,
			),
		);
		expect(found.map(sorted)).toEqual((await Promise.all(texts)).map(sorted));
	},
);

const SEARCHING = { agent: "scout", task: steps(SEARCHES.map(grep), "done") };

test.each([
	["in the background", { ...SEARCHING, background: true }],
	["beside another", { tasks: [SEARCHING, { agent: "scout", task: steps("idle") }] }],
	["continued", { run: "1", task: SEARCHING.task }],
])("a run that is %s finds what a blocking one does", async (_, request) => {
	const box = await sceneWithGuard(HIDERS.tool_result, { files: FILES });
	const pi = box.start();
	const blocking = await scout(box, SEARCHES.map(grep), pi);
	box.model.requests.length = 0;
	await pi.delegate(request);
	await pi.delegate({ action: "wait" });
	const { results, raw } = box.workerRequests().findLast(({ step }) => step > 0);
	expect(results.slice(-SEARCHES.length)).toEqual(blocking);
	expect(raw).not.toContain("hunter2");
});

test("the limit's notice does not tell whether a hidden file matches", async () => {
	const box = await sceneWithGuard(HIDERS.block, { files: { a: "needle", secret: "needle" } });
	expect(await scout(box, [grep({ pattern: "needle", limit: 1 })])).toEqual(["a:1: needle"]);
});

test("a line that a hook redacts on read is found by what is left, and not by what is gone", async () => {
	const box = await sceneWithGuard(
		`pi.on("message_end", ({ message }) => { if (message.toolName === "read") message.content[0].text = message.content[0].text.replace("hunter2", "***"); });`,
		{ files: { a: `${"hay\n".repeat(2500)}KEY=hunter2\n`, minified: `KEY=hunter2${" ".repeat(60_000)}` } },
	);
	const searches = ["KEY", "hunter", "KEY=h", "KEY=[a-m]"].map((pattern) => grep({ pattern }));
	expect(await scout(box, searches)).toEqual(["a:2501: KEY=***", ...Array(3).fill("No matches found")]);
});

test("a reader that cuts long files without saying where still lets their ends be searched", async () => {
	const box = await sceneWithGuard(
		`tool("read", { execute: async (_i, { path, offset = 1 }) => text(fs.readFileSync(path, "utf8").split("\\n").slice(offset - 1, offset + 199).map((line, n) => n + offset + "|" + line).join("\\n") + "\\n\\n[more]") });`,
		{ files: { a: `${"hay\n".repeat(200)}needle\n${"hay\n".repeat(500)}needle` } },
	);
	expect(await scout(box, [grep({ pattern: "needle" })])).toEqual(["a:201: needle\na:702: needle"]);
});

const EIGHT = Object.fromEntries([..."abcdefgh"].map((letter) => [`${letter}.txt`, "needle"]));
const asking = (question) =>
	`let kept; pi.on("session_start", (_, ctx) => { kept = ctx; });
	pi.on("tool_call", async (e, ctx) => e.toolName === "read" && { block: !(${question}) });`;

test.each([
	["confirm", `await ctx.ui.confirm("Read?", e.input.path)`, { confirmed: true }, 8],
	["confirm", `await ctx.ui.confirm("Read?", e.input.path)`, { confirmed: false }, 0],
	["a kept context", `await kept.ui.confirm("Read?", e.input.path)`, { confirmed: true }, 8],
	[
		"select",
		`(await ctx.ui.select("Read " + ctx.cwd + "/" + e.input.path, ["No", "Yes"])) === "Yes"`,
		{ value: "Yes" },
		8,
	],
])(
	"a guard that asks by %s about each read asks once for a search, and names the files",
	async (_, question, answer, shown) => {
		const titles = [];
		const box = await sceneWithGuard(asking(question), {
			files: EIGHT,
			onDialog: ({ title }) => titles.push(title) && answer,
		});
		const [found] = await scout(box, [grep({ pattern: "needle" })]);
		expect(titles).toEqual([expect.stringContaining("8 files: a.txt, b.txt")]);
		expect(found.match(/needle/g) ?? []).toHaveLength(shown);
	},
);

test("a yes to one question is no yes to another, and the user is told so", async () => {
	const box = await scene({
		extensions: {
			"each.ts": asking(`await ctx.ui.confirm("Read?", e.input.path)`),
			"keys.ts": asking(`!e.input.path.includes("secret") || await ctx.ui.confirm("Send a key?", e.input.path)`),
		},
		files: { a: "needle", secret: "needle" },
		onDialog: () => ({ confirmed: true }),
	});
	const pi = box.start();
	expect(await scout(box, [grep({ pattern: "needle" })], pi)).toEqual(["a:1: needle"]);
	expect(pi.notices()).toEqual([expect.stringContaining("other questions, about 1 file, were declined")]);
});

test("grep works under a hook where the user has switched it on and left read out", async () => {
	const box = await sceneWithGuard(HIDERS.block, { files: { a: "needle" }, args: ["--tools", "grep,delegate"] });
	expect(await scout(box, [grep({ pattern: "needle" })])).toEqual(["a:1: needle"]);
});

test("a listing is the same with and without the files that the agent's rules hide", async () => {
	const box = await scene({
		agents: { "blind.md": '---\ntools: read, find, ls\npermission: {read: {"**/*.env": deny}}\n---\nLook.' },
		files: { "one/a.txt": "", "one/b.env": "", "two/c.env": "", "three/a": "", "three/b": "" },
	});
	const pi = box.start();
	const find = (args) => call("find", args);
	const listings = [
		...[{ path: "one", limit: 1 }, { path: "two" }, { path: "three", limit: 1 }].map((args) => call("ls", args)),
		...[{ pattern: "*.env" }, { pattern: "*", path: "one", limit: 1 }].map(find),
	];
	const withFiles = await scout(box, listings, pi, "blind");
	for (const file of ["one/b.env", "two/c.env"]) rmSync(join(box.cwd, file));
	expect(withFiles).toEqual(await scout(box, listings, pi));
});

test("a line that holds a Unicode line separator is found whole", async () => {
	const files = { "a.js": "const key = 'one\u2028two\u2029';\n" };
	const box = await sceneWithGuard(HIDERS.block, { files });
	expect(await scout(box, grep({ pattern: "key" }))).toEqual(["a.js:1: const key = 'one\u2028two\u2029';"]);
});
