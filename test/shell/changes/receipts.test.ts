import { chownSync, linkSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { writeFiles } from "../../support/sandbox.ts";
import { bash, call, steps, until, write } from "../../support/scene.ts";
import {
	COMMIT,
	edit,
	folder,
	gitFiles,
	MANY_FILES,
	numbered,
	read,
	receipt,
	receipts,
	repository,
	shell,
	signal,
	waitFor,
	worker,
} from "./project.ts";

describe.each([
	["a small repository", {}],
	["a large repository", MANY_FILES],
])("in %s", (_, files) => {
	test("a receipt has the run's files and not the user's earlier work, and the repository is not written", async () => {
		const box = await repository({ files });
		box.write({ "a.txt": "one\ntwo\nmine\n", "notes.txt": "mine\n" });
		const before = gitFiles(box);
		const result = await box.start().work(edit("a.txt", "one", "uno"), bash("echo more >> b.txt; echo x > c.txt"));
		expect(receipt(result)).toContain(
			"\nfiles changed: a.txt +1 −1\nfiles changed by its commands: b.txt +1 −0, c.txt (created) +1 −0\n",
		);
		expect(gitFiles(box)).toBe(before);
	});

	test("files that git is told to overlook are seen, whatever GIT_ variables say", async () => {
		const box = await repository({ files });
		box.git("update-index", "--skip-worktree", "a.txt");
		box.git("update-index", "--assume-unchanged", "b.txt");
		box.git("config", "status.showUntrackedFiles", "no");
		Object.assign(box.env, { GIT_INDEX_FILE: join(box.root, "other"), GIT_DIR: join(box.root, "none") });
		const result = await box.start().work(bash("echo x | tee -a a.txt b.txt c.txt"));
		expect(receipt(result)).toContain("commands: a.txt +1 −0, b.txt +1 −0, c.txt (created) +1 −0\n");
	});
});

test("a receipt names new commits and a changed branch, but not the commits that a branch had before", async () => {
	const box = await repository();
	shell(box, `git checkout -qb old; ${COMMIT} --allow-empty -m earlier; git checkout -q -`);
	const first = box.git("branch", "--show-current").trim();
	const text = receipt(await box.start().work(bash(`git checkout -q old; ${COMMIT} --allow-empty -m "Fix the cart"`)));
	const hash = box.git("rev-parse", "HEAD").slice(0, 7);
	expect(text).toContain(`\ncommits: ${hash} "Fix the cart"\nbranch: old, was ${first}\n`);
});

test("a failed run's changes are reported too", async () => {
	const box = await repository();
	const result = await box.start().work(write("new.txt", "x\n"), { status: 400 });
	expect(receipt(result)).toMatch(/failed.*\nfiles changed: new.txt \(created\)/);
});

test("a run that only reads starts no git", async () => {
	const box = await repository();
	const realGit = shell(box, "command -v git").trim();
	writeFiles(box.root, { "bin/git": `#!/bin/sh\necho "$@" >> "$HOME/trace"\nexec ${realGit} "$@"\n` });
	shell(box, "chmod +x ../bin/git");
	box.env.PATH = `${box.root}/bin:${box.env.PATH}`;
	const pi = box.start();
	await pi.work(read("a.txt"));
	expect(box.exists("../trace")).toBe(false);
	await pi.work(bash("true"));
	expect(box.read("../trace")).toContain("status");
});

test("a receipt with no changes says where it looked, and what it passed over", async () => {
	const box = await repository({ files: { ".gitignore": "data/\n", ...numbered(201, (index) => `data/${index}`) } });
	const result = await box.start().work(bash("echo x > ../outside; echo x > data/1"));
	expect(receipt(result)).toContain(`\nno files changed in ${box.cwd}\nnot watched: data\n`);
});

test("a plain folder with too many files is not watched, and the receipt says why", async () => {
	const box = await folder();
	shell(box, "mkdir all; cd all; seq 20001 | xargs touch");
	const result = await box.start().work(write("made", "x\n"), bash("touch unseen"));
	expect(receipt(result)).toMatch(/made \(created\) \+1 −0\nits commands may have changed more.*over 20000 files/);
});

test("a replaced tool that acts elsewhere is not taken at its word", async () => {
	const box = await repository({ extensions: { "remote.ts": `tool("write");` } });
	expect(receipt(await box.start().work(write("far.txt", "x")))).toMatch(/files changed: far.txt\n.*may act elsewhere/);
});

test.runIf(process.getuid() === 0)(
	"repositories of another owner are watched, and git's objection is passed on",
	async () => {
		const box = await repository();
		box.write({ "nested/in.txt": "in\n" });
		box.commitAll("nested");
		for (const name of ["nested", "."]) chownSync(join(box.cwd, name), 12345, 12345);
		const result = await box.start().work(bash("echo x | tee -a a.txt nested/in.txt"));
		expect(receipt(result)).toMatch(/a.txt \+1 −0, nested\/in.txt \+1 −0\ncommits were not watched.*dubious ownership/);
	},
);

test("pi's own files in the project are never a run's changes", async () => {
	const box = await repository();
	shell(box, "cp -r ../agent .agent");
	box.env.PI_CODING_AGENT_DIR = join(box.cwd, ".agent");
	const pi = box.start("--session-dir", join(box.cwd, "sessions"));
	const result = await pi.work(bash("true"), bash("echo x >> a.txt"));
	expect(receipt(result)).toContain("completed\nfiles changed by its commands: a.txt +1 −0\nlast");
});

test("a change during two runs' commands has an unknown author", async () => {
	const box = await repository();
	const tasks = [
		worker(bash(`${signal(1)}; ${waitFor(2)}; echo x > "sha"red; ${signal(3)}`)),
		worker(bash(`${signal(2)}; ${waitFor(3)}`)),
	];
	const both = await box.start().delegate({ tasks });
	expect(receipts(both)).toEqual(Array(2).fill(expect.stringContaining("author unknown: shared (created)")));
});

test("another run's edit is not a running command's, and the user's own command leaves the author unknown", async () => {
	const box = await repository();
	const pi = box.start();
	const tasks = [worker(bash(`${signal("started")}; ${waitFor("go")}`)), worker(edit("a.txt", "one", "uno"))];
	const working = pi.delegate({ tasks });
	await until(() => box.exists("../started") && pi.widget()[0]?.includes("1 done"));
	await pi.send("bash", { command: `echo x > users; ${signal("go")}` });
	const [commanding, editing] = receipts(await working);
	expect(commanding).toContain("completed\nfiles changed at the same time, author unknown: users (created) +1 −0\n");
	expect(editing).toContain("completed\nfiles changed: a.txt +1 −1\n");
});

test("a file that a live run has edited is refused to others by any spelling, until that run ends", async () => {
	const box = await repository();
	symlinkSync(".", join(box.cwd, "here"));
	linkSync(join(box.cwd, "a.txt"), join(box.cwd, "twin.txt"));
	const pi = box.start();
	await pi.delegate({
		...worker(edit("a.txt", "one", "uno"), edit("b.txt", "absent", "x"), "NEVER"),
		background: true,
	});
	await until(() => box.workerRequests().length === 3);
	const spellings = ["./x/../a.txt", "~/project/a.txt", `file://${box.cwd}/a.txt`, "here/a.txt", "twin.txt"];
	await pi.work([...spellings, "b.txt"].map((path) => write(path, "lost\n")));
	expect(box.workerRequests().at(-1).results).toEqual([
		...Array(5).fill(expect.stringMatching(/^Run 1 has changed this file/)),
		expect.stringContaining("Successfully"),
	]);
	await pi.delegate({ action: "cancel" });
	await pi.work(write("a.txt", "free\n"));
	expect(box.read("a.txt")).toBe("free\n");
});

test.each([
	["read", read("a.txt"), edit("a.txt", "one", "uno")],
	["a command", bash("cat a.txt"), edit("a.txt", "one", "uno")],
	["a command, and changed by one,", bash("cat a.txt"), bash("sed -i s/one/uno/ a.txt")],
])(
	"a write over a file that changed after it was seen with %s is refused until it is read again",
	async (_, look, change) => {
		const box = await repository();
		const pi = box.start();
		const replies = [
			look,
			bash(`${signal("read")}; ${waitFor("go")}`),
			write("a.txt", "stale\n"),
			read("a.txt"),
			write("a.txt", "fresh\n"),
		];
		await pi.delegate({ ...worker(...replies), background: true });
		await until(() => box.exists("../read"));
		await pi.work(change);
		box.write({ "../go": "" });
		await until(() => box.read("a.txt") === "fresh\n");
		const { results } = box.workerRequests().findLast((request) => request.results.length >= 4);
		expect(results.slice(2, 4)).toEqual([expect.stringContaining("has changed since you read it"), "uno\ntwo\n"]);
	},
);

test("an extension's tool that takes a path is claimed, reported and undone like edit", async () => {
	const parameters = `{ type: "object", properties: { path: { type: "string" } } }`;
	const stamp = `tool("stamp", { parameters: ${parameters}, execute: async (_, { path }) => text(String(fs.appendFileSync(path, "x\\n"))) });`;
	const box = await folder({ extensions: { "stamp.ts": stamp } });
	const pi = box.start();
	await pi.delegate({ agent: "worker", task: steps(call("stamp", { path: "a.txt" }), "NEVER"), background: true });
	await until(() => box.workerRequests().length === 2);
	expect(receipt(await pi.work(call("stamp", { path: "a.txt" })))).toContain("Run 1 has changed this file");
	expect((await pi.delegate({ action: "cancel" })).text).toContain("files changed: a.txt +1 −0");
	await pi.command("/fleet undo 1");
	expect(box.read("a.txt")).toBe("one\ntwo\n");
});

test("a file that a command names comes back although the command destroyed a large repository", async () => {
	const box = await repository({ files: MANY_FILES });
	const pi = box.start();
	await pi.work(bash("rm -rf .git b.txt"));
	await pi.command("/fleet undo 1");
	expect(box.read("b.txt")).toBe("bee\n");
});

test("when a large repository is replaced, its changes are still seen, and the next run can be undone", async () => {
	const box = await repository({ files: MANY_FILES });
	const pi = box.start();
	const result = await pi.work(bash("rm -rf .git b.tx?"));
	expect(receipt(result)).toContain("by its commands: b.txt (deleted), .git (deleted)\nlast");
	await pi.work(bash("echo x >> a.txt"));
	expect(await pi.command("/fleet undo 2")).toBe("Run 2 is undone.");
});

test.each([
	["a repository", repository],
	["a plain folder", folder],
])("in %s, a folder that cannot be opened is named with the cause", async (_, place) => {
	const box = await place();
	shell(box, "mkdir locked; chmod 0 locked");
	// File modes bind root only once it gives up overriding them.
	const lost = "-dac_override,-dac_read_search";
	const wrapper = process.getuid() === 0 ? ["setpriv", `--bounding-set=${lost}`, `--inh-caps=${lost}`] : [];
	const result = await box.startWith({ wrapper }).work(bash("true"));
	shell(box, "rmdir locked");
	expect(receipt(result)).toMatch(/no changes seen in .*\na part was not watched: .*(locked.*denied|denied.*locked)/);
});

test("a commit's subject that the worker did not write is left out, since no guard has seen it", async () => {
	const box = await repository({ files: { ".env": "KEY=hunter2\n" } });
	const result = await box.start().work(bash(`${COMMIT} --allow-empty -m "Use $(cat .env)"`), "done");
	expect(receipt(result)).toContain(`commits: ${shell(box, "git rev-parse --short=7 HEAD").trim()}`);
	expect(JSON.stringify(result)).not.toContain("hunter2");
});
