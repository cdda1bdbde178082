import { expect, test } from "vitest";
import { judging } from "./judging.ts";

const denying = {
	opencode: (pattern) => `permission: {read: {'${pattern}': deny}}`,
	claude: (pattern) => `disallowedTools: Read(${pattern})`,
};

test.each([
	["opencode", "**/*.env*", [".env", "a/b/.env.local", "/other/.env", "a/../.ENV", "notes.txt"], ["env", "a.ts"]],
	["opencode", "secrets/*", ["secrets/a/b", "/p/secrets/a"], ["a/secrets/b", "/other/secrets/a"]],
	["opencode", "./src/**/?.ts", ["src/a.ts", "src/x/y/a.ts"], ["src/ab.ts"]],
	["opencode", "*/p/*", ["a/p/b"], ["a.ts"]],
	["opencode", "secrets\\*", ["secrets/a"], ["a"]],
	["opencode", "~/.ssh/*", ["~/.ssh/id", "/home/me/.ssh/id"], [".ssh/id"]],
	["opencode", "$HOME/a", ["~/a"], ["~/ab"]],
	["opencode", "/tmp/*", ["/tmp/a", "/private/tmp/a"], ["tmp/a"]],
	["opencode", "../q/*", ["/q/a"], ["q/a"]],
	["opencode", "a\\b", ["a/b"], ["ab"]],
	["opencode", "~*", ["./~lock"], ["lock"]],
	["opencode", "a/$HOME", ["a/$HOME"], ["a/~"]],
	["claude", "a~/b", ["a~/b"], ["a/b"]],
	["claude", "$HOME/a", ["$HOME/a"], ["~/a"]],
	["claude", "~", ["~/a"], ["a"]],
	["claude", "a/**/b", ["a/x/b"], ["x/a/x/b"]],
	["claude", ".env", [".env", "a/.env", ".Env", "notes.txt"], [".env.local", "/other/.env"]],
	["claude", "./.env", [".env"], ["a/.env"]],
	["claude", "/src/*.ts", ["src/a.ts"], ["src/x/a.ts", "a/src/a.ts", "/src/a.ts"]],
	["claude", "secrets/**", ["secrets/a", "a/secrets/b/c"], ["secrets.ts"]],
	["claude", "a/b/**", ["a/b/c"], ["x/a/b/c"]],
	["claude", "*.[ck]ey", ["a/b.key"], ["a/b.hey"]],
	["claude", "//**/.env", ["/other/.env", ".env"], ["a"]],
	["claude", "~/.aws", ["~/.aws/credentials"], ["~/x/.aws", ".aws"]],
	["claude", "~/.aws/", ["~/.aws/credentials"], ["~/.awsx"]],
])("in %s, denying %s stops %j and not %j", (dialect, pattern, stopped, passed) => {
	const { call, shows } = judging(denying[dialect](pattern));
	const all = [...stopped, ...passed];
	expect(all.filter((path) => call("read", { path }).verdict === "allow")).toEqual(passed);
	expect(all.filter(shows)).toEqual(passed);
});

test.each(["tools: Write, Edit(docs/**)", 'permission: {edit: {"*": deny, "docs/*": allow}}'])(
	"%s lets edit change docs and nothing else",
	(frontmatter) => {
		const paths = ["docs/a/b.md", "src/a", "docs/../a", "docs/to-src/a", "a/docs/b", "DOCS/a", "/q/docs/a", "."];
		const { call } = judging(frontmatter);
		expect(paths.filter((path) => call("edit", { path }).verdict === "allow")).toEqual(["docs/a/b.md"]);
	},
);

test.each([
	["tools: Write, Edit(docs/**)", "write", "allow"],
	["tools: all, Edit(docs/**)", "write_file", "deny"],
	["blockTools: Write(.env)", "edit", "deny"],
	["blockTools: Read(.env)", "write", "deny"],
	["blockTools: Edit(.env)", "read", "allow"],
	["tools: Read(docs/**), Edit", "edit", "allow"],
	['permission: {edit: {"*.env": ask}}', "write", "ask"],
	['permission: {read: {"*.env": deny}}', "write", "allow"],
])("%j judges %s of .env: %s", (frontmatter, tool, verdict) => {
	expect(judging(frontmatter).call(tool, { file_path: ".env" }).verdict).toBe(verdict);
});

test("a tool that changes files and names no path is refused", () => {
	const { call } = judging("blockTools: Edit(.env)");
	expect(call("edit", {}).verdict).toBe("deny");
	expect(call("apply_patch", { patch: "…" }).verdict).toBe("deny");
});

test("another folder for the run escapes no denial and widens no allowance", () => {
	const { call } = judging("tools: Read, Edit(/docs/**)\nblockTools: Read(/.env)", { cwd: "/q" });
	expect(call("read", { path: ".env" }).verdict).toBe("deny");
	expect(call("read", { path: "/p/.env" }).verdict).toBe("deny");
	expect(call("edit", { path: "docs/a" }).verdict).toBe("deny");
});

test("a project behind a link is the same project by both names", () => {
	const { call } = judging("tools: Edit(docs/**)\npermission: {external_directory: deny}", {
		project: "/tmp/p",
		cwd: "/tmp/p",
	});
	expect(call("edit", { path: "docs/a" }).verdict).toBe("allow");
	expect(call("edit", { path: "/private/tmp/p/docs/a" }).verdict).toBe("allow");
});

test.each([
	["cat .env", "deny"],
	["grep -n key -- .env", "deny"],
	["grep .env a.ts", "allow"],
	["wc < .env", "deny"],
	["cd a && head key", "deny"],
	["head key", "allow"],
	["cat $HOME/token", "deny"],
	["echo .env", "allow"],
	["echo x >> lock.json", "deny"],
	["sed -i s/a/b/ lock.json", "deny"],
	["sed -n 1p lock.json", "allow"],
	["cp lock.json copy", "allow"],
	["cp copy lock.json", "deny"],
	["sh -c 'rm lock.json'", "deny"],
])("path rules judge the files that %j names: %s", (command, verdict) => {
	const { run } = judging("blockTools: Read(.env), Read(/a/key), Read(~/token), Edit(lock.json)");
	expect(run(command)).toBe(verdict);
});

test("a list of allowed paths holds for redirections, and not for arguments that may be no files", () => {
	const { run } = judging("tools: Bash, Edit(docs/**)");
	expect(["ls > docs/a", "ls > a", "chmod 644 docs/a"].map(run)).toEqual(["allow", "deny", "allow"]);
});

test.each([
	["read", { path: "a" }, "allow"],
	["read", { path: "~/notes/a" }, "allow"],
	["read", { path: "../pq/a" }, "deny"],
	["write", { path: "out/a" }, "deny"],
	["grep", { pattern: "x" }, "allow"],
	["grep", { pattern: "x", path: "/etc" }, "deny"],
	["bash", { command: "/usr/bin/sed /a/d b 2>/dev/null" }, "allow"],
	["bash", { command: "cd .. && ls" }, "deny"],
	["bash", { command: "ls > /tmp/a" }, "deny"],
])("external_directory judges %s %j: %s", (tool, args, verdict) => {
	const { call } = judging('permission: {external_directory: {"*": deny, "~/notes/**": allow}}');
	expect(call(tool, args).verdict).toBe(verdict);
});

test.each([
	["permission: {external_directory: deny}", "/q/a", false],
	["permission: {external_directory: ask}", "/q/a", true],
	['permission: {read: {"*.env": ask}}', "/p/.env", false],
	["tools: Read(docs/**), Grep", "/p/a", false],
	["tools: Read(docs/**), Grep", "/p/docs/a", true],
	["permission: ask", "/p/a", true],
])("with %j, whether a search shows %s is %s", (frontmatter, path, shown) => {
	expect(judging(frontmatter).shows(path)).toBe(shown);
});

test.each([
	["permission: {read: ask}", "grep", { pattern: "x" }, "ask"],
	["permission: {read: ask, grep: allow}", "grep", { pattern: "x" }, "allow"],
	["permission: {read: deny, bash: ask}", "grep", { pattern: "x" }, "allow"],
	["tools: Read(docs/**), Grep", "grep", { pattern: "x" }, "allow"],
	['permission: {grep: {"*password*": deny}}', "grep", { pattern: "a password" }, "deny"],
	['permission: {webfetch: {"*": ask, "https://a.test/*": allow}}', "webfetch", { url: "https://a.test/x" }, "allow"],
	['permission: {webfetch: {"*": ask, "https://a.test/*": allow}}', "webfetch", { url: "https://b.test/x" }, "ask"],
	['permission: {"db_*": ask}', "db_drop", {}, "ask"],
	['permission: {"db_*": ask}', "todo", {}, "allow"],
])("%j judges %s %j: %s", (frontmatter, tool, args, verdict) => {
	expect(judging(frontmatter).call(tool, args).verdict).toBe(verdict);
});

test.each([
	["blockTools: Edit(.env)", "write", "a may not change .env. Its agent file says: deny edit, write: .env"],
	["tools: Read(docs/**)", "read", "a may not read .env. Its agent file allows: docs/**"],
	["permission: ask", "write", "Allow this call by a? Its agent file says to ask.\nwrite: .env"],
	["permission: ask", "todo", 'Allow this call by a? Its agent file says to ask.\ntodo: {"path":".env"}'],
])("%j says of %s: %s", (frontmatter, tool, text) => {
	expect(judging(frontmatter).call(tool, { path: ".env" }).text).toBe(text);
});
