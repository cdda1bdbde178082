import { describe, expect, test } from "vitest";
import { confinedTo } from "../../../../src/core/workers/calls/commands-elsewhere.ts";
import { createPlaces } from "../../../../src/core/workers/calls/places.ts";
import { added, builtin, disk } from "../disk.ts";

const [read, write, grep, bash] = ["read", "write", "grep", "bash"].map(builtin);
const copy = { root: "/copy", original: "/app" };
const at = (site, links?) => createPlaces({ home: "/app", ...site }, disk(links));

describe("in the project's own folder", () => {
	const places = at({ cwd: "/app" });

	test("nothing is rewritten", () => {
		const input = { path: "./a" };
		expect(places.isElsewhere).toBe(false);
		expect(places.forGuards(grep, {})).toEqual({});
		expect(places.forTool(read, input)).toEqual({ input, cwd: "/app", inProject: { input, cwd: "/app" } });
		expect(places.forWorker("/app/a")).toBe("/app/a");
		expect(places.entering("bash")).toBe("");
	});

	test("a link to it is no other folder", () => {
		expect(at({ home: "/link", cwd: "/app" }, { "/link": "/app" }).isElsewhere).toBe(false);
	});
});

describe("in another folder", () => {
	const places = at({ cwd: "/app/sub" });

	test.each([
		["a", "sub/a"],
		["../.env", ".env"],
		[".git/", "sub/.git/"],
		["/etc/x/../hosts", "/etc/hosts"],
		["~/a", "/home/a"],
		["../~/a", "./~/a"],
		["a~", "sub/a~"],
		["", ""],
	])("guards see %j as %j", (path, shown) => {
		expect(places.forGuards(read, { path, limit: 3 })).toStrictEqual({ path: shown, limit: 3 });
	});

	test("guards see each usual argument for a path, and no other", () => {
		const input = { paths: ["a", 1], file_path: "b", filePath: "c", name: "d", command: "e" };
		expect(places.forGuards(added("patch"), input)).toStrictEqual({
			...input,
			paths: ["sub/a", 1],
			file_path: "sub/b",
			filePath: "sub/c",
		});
	});

	test("guards see where a search without a path looks", () => {
		expect(places.forGuards(grep, { pattern: "x" })).toEqual({ pattern: "x", path: "sub" });
		expect(places.forGuards(grep, { path: "a" })).toEqual({ path: "sub/a" });
		expect(places.forGuards(read, {})).toEqual({});
	});

	test("guards see a folder by what its link leads to", () => {
		expect(at({ cwd: "/app/open" }, { "/app/open": "/app/secret" }).forGuards(read, { path: "a" }).path).toBe(
			"secret/a",
		);
	});

	test("the way out of a project that is named through a link starts at that name", () => {
		const linked = at({ home: "/x/link", cwd: "/other" }, { "/x/link": "/app" });
		expect(linked.forGuards(read, { path: "a" }).path).toBe("../../other/a");
	});

	test("the tool gets the file that the guards approved", () => {
		const input = { path: "/app/sub/a" };
		expect(places.forTool(write, { path: "sub/a" })).toEqual({
			input,
			cwd: "/app/sub",
			inProject: { input, cwd: "/app/sub" },
		});
	});

	test("guards see a command with the way to its folder, and pi's shell is started there", () => {
		const shown = places.forGuards(bash, { command: "ls", timeout: 1 });
		const call = { input: { command: "ls", timeout: 1 }, cwd: "/app/sub" };
		expect(shown).toEqual({ command: "cd sub && ls", timeout: 1 });
		expect(places.forTool(bash, shown)).toEqual({ ...call, inProject: call });
	});

	test("an extension's shell goes there from the project's top", () => {
		expect(places.forTool(added("bash"), { command: "cd sub && ls", timeout: 1 })).toEqual({
			input: { command: confinedTo("sub", "ls", "bash"), timeout: 1 },
			cwd: "/app",
			inProject: { input: { command: "ls", timeout: 1 }, cwd: "/app/sub" },
		});
	});

	test.each([bash, added("bash")])("a command that a hook has wrapped runs as the hook wrote it", (tool) => {
		const call = { input: { command: "jail 'cd sub && ls'" }, cwd: "/app" };
		expect(places.forTool(tool, call.input)).toEqual({ ...call, inProject: call });
	});
});

describe("in a copy", () => {
	const places = at({ cwd: "/copy", copy });

	test.each([
		["./a", "./a"],
		["/copy/a", "/app/a"],
		["/app/a", "/app/a"],
		["/copy2/a", "/copy2/a"],
		["../other", "../other"],
	])("guards see %j as %j", (path, shown) => {
		expect(places.forGuards(read, { path })).toEqual({ path: shown });
	});

	test.each([
		["a", "/copy/a"],
		["/app/a", "/copy/a"],
		["/link/a", "/copy/a"],
		["/app2/a", "/app2/a"],
		["../other", "/other"],
	])("the tool gets %j as %j", (path, placed) => {
		expect(at({ cwd: "/copy", copy }, { "/link": "/app" }).forTool(write, { path })).toMatchObject({
			input: { path: placed },
			cwd: "/copy",
			refusal: undefined,
		});
	});

	test("the agent's rules see the project", () => {
		expect(places.forTool(write, { path: "a" }).inProject).toEqual({ input: { path: "/app/a" }, cwd: "/app" });
	});

	test("a link in the project means the copy's link, wherever it leads", () => {
		expect(at({ cwd: "/copy", copy }, { "/app/l": "/else" }).copyPath("/app/l")).toBe("/copy/l");
	});

	test("a copy that lies in the project, or is named through a link, is still the copy", () => {
		const inside = at({ cwd: "/app/.c", copy: { root: "/app/.c", original: "/app" } });
		expect(inside.copyPath("/app/.c/a")).toBe("/app/.c/a");
		expect(inside.forTool(write, { path: "a" }).refusal).toBeUndefined();
		expect(at({ cwd: "/copy", copy }, { "/copy": "/disk/copy" }).projectPath("/disk/copy/a")).toBe("/app/a");
	});

	test("guards see where a link leads that only the copy has", () => {
		const linked = at(
			{ cwd: "/copy", copy },
			{ "/copy/new": "/copy/.env", "/copy/old": "/copy/b", "/app/old": "/app/b" },
		);
		expect(linked.forGuards(read, { path: "new" }).path).toBe("/app/.env");
		expect(linked.forGuards(read, { path: "old" }).path).toBe("old");
	});

	test("a linked folder can be read and not written", () => {
		const linked = at({ cwd: "/copy", copy }, { "/copy/deps": "/app/deps" });
		expect(linked.forTool(read, { path: "deps/a" }).refusal).toBeUndefined();
		expect(linked.forTool(added("patch"), { paths: ["a", "deps/a"] }).refusal).toBe(
			"deps/a leads out of your private copy into the project, so it cannot be changed.",
		);
	});

	test("guards see a command in the project's terms, and it runs as the model wrote it", () => {
		const asked = { command: "diff /copy/a /app/a" };
		const shown = places.forGuards(bash, asked);
		expect(shown).toEqual({ command: "diff /app/a /app/a" });
		expect(places.forTool(bash, shown, { asked })).toEqual({
			input: asked,
			cwd: "/copy",
			inProject: { input: shown, cwd: "/app" },
		});
	});

	test("a command that a hook has rewritten is taken back into the copy", () => {
		const placed = places.forTool(bash, { command: "trash /app/a" }, { asked: { command: "rm /copy/a" } });
		expect(placed.input).toEqual({ command: "trash /copy/a" });
	});

	test("an extension's shell is led into the copy", () => {
		const placed = at({ cwd: "/copy/sub", copy }).forTool(added("bash"), { command: "cd sub && ls", timeout: 1 });
		expect(placed.input).toEqual({ command: confinedTo("/copy/sub", "ls", "bash"), timeout: 1 });
	});

	test("a call that is meant for the project runs there", () => {
		expect(places.forTool(bash, { command: "ls" }, { isForProject: true }).cwd).toBe("/app");
	});

	test("a wrapped command that would find its way to another real project is refused", () => {
		const other = at({ cwd: "/copy", copy: { root: "/copy", original: "/other" } });
		expect(other.forTool(bash, { command: "jail 'cd ../other && ls'" }).refusal).toBe(
			"A hook has rewritten this command so that it would not run in your private copy.",
		);
	});

	test("a guard's words name the copy", () => {
		expect(places.forWorker("Write to /app/tmp.")).toBe("Write to /copy/tmp.");
	});
});

const STORED = "/pi/orchestrator/conversations/0123456789abcdef0123";
const THEIRS = `${STORED}/working-12-0123abcd/watch-2/copy/app`;

test.each([
	[{ cwd: "/app" }, `${THEIRS}/a`],
	[{ cwd: "/copy", copy }, `..${THEIRS}/a`],
	[{ cwd: "/copy", copy }, "door/a"],
])("a run at %j is refused %s, which is in another's copy", (site, path) => {
	expect(at(site, { "/copy/door": THEIRS }).forTool(read, { path }).refusal).toBe(
		`${path} lies in a checkpoint or another run's private copy, which is closed to you. You work in ${site.cwd}.`,
	);
});

test.each([
	[`${STORED}/checkpoints/run-1-5/abc`, true],
	[`${STORED}/checkpoints`, true],
	[`${STORED}/working-12-0123abcd/blobs/abc`, true],
	["/tmp/x/conversations/unsaved/working-12-0123abcd/watch-2/copy/app/.env", true],
	["/data/conversations/unsaved-7/checkpoints/run-1-5/abc", true],
	["/pi/orchestrator/undo/17-20-01234567-0123-0123-0123-0123456789ab/a/.env", true],
	[`${STORED}/earlier.txt`, false],
	["/app/conversations/chat/checkpoints/a.ts", false],
	["/app/undo/1-2-notes/a.ts", false],
])("whether %s is closed as a saved file, whichever process saved it: %s", (path, isClosed) => {
	expect(at({ cwd: "/app" }).isInOtherCopy(path)).toBe(isClosed);
});

test("a pi that was started in a private copy has its own folder, and no other saved file", () => {
	const home = `${STORED}/working-12-0123abcd/watch-2/copy/app`;
	const places = at({ home, cwd: home });
	expect(places.isInOtherCopy("a.ts")).toBe(false);
	expect(places.isInOtherCopy("../../../blobs/abc")).toBe(true);
});

test("a command in the project's own folder runs as it is", () => {
	const call = { input: { command: "ls" }, cwd: "/app" };
	expect(at({ cwd: "/app" }).forTool(added("bash"), call.input)).toEqual({ ...call, inProject: call });
});

test("a run may use its own copy, although that lies among the saved files", () => {
	const root = `${STORED}/working-12-0123abcd/watch-2/copy/app`;
	expect(at({ cwd: root, copy: { root, original: "/app" } }).isInOtherCopy("a.ts")).toBe(false);
});
