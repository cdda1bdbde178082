import {
	chmodSync,
	existsSync,
	readdirSync,
	readFileSync,
	renameSync,
	rmSync,
	statSync,
	utimesSync,
	writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { writeFiles } from "../../support/sandbox.ts";
import { bash, until, write } from "../../support/scene.ts";
import {
	conversationsOf,
	crash,
	edit,
	MANY_FILES,
	numbered,
	repository,
	shell,
	signal,
	treeOf,
	waitFor,
	worker,
} from "./project.ts";

test.each([
	["a small repository", {}],
	["a large repository", MANY_FILES],
])("in %s, a run that was killed in the middle of a command can be undone after the restart", async (_, files) => {
	const box = await repository({ files });
	box.write({ "notes.txt": "uncommitted\n" });
	const before = treeOf(box);
	let pi = box.start();
	const command = `rm notes.txt; echo x >> b.txt; ${signal("started")}; ${waitFor("go")}`;
	await pi.delegate({ ...worker(edit("a.txt", "one", "uno"), bash(command)), background: true });
	await until(() => box.exists("../started"));
	await crash(pi);
	box.write({ "../go": "" });
	pi = box.start("--continue");
	expect(await pi.command("/fleet undo")).toBe("The last prompt (run 1) is undone.");
	expect(treeOf(box)).toBe(before);
});

test("an undo that was killed half way is finished after the restart, and can be redone", async () => {
	const box = await repository({ files: numbered(1500, (index) => `src/${index + 1000}`) });
	const before = treeOf(box);
	let pi = box.start();
	await pi.work(bash("for f in src/*; do echo x >> $f; done"));
	const after = treeOf(box);
	pi.command("/fleet undo 1").catch(() => {});
	await until(() => box.read("src/1000") === "0\n");
	await crash(pi);
	expect(box.read("src/2499")).toBe("1499\nx\n");
	pi = box.start("--continue");
	expect(await pi.command("/fleet undo")).toBe("Run 1 is undone.");
	expect(box.dialogs.at(-1).title).toMatch(/^Finish undoing run 1, which was cut off\?/);
	expect(treeOf(box)).toBe(before);
	await pi.command("/fleet redo");
	expect(treeOf(box)).toBe(after);
}, 120_000);

test("held work stays when its session file has been moved out of pi's folders and opened there", async () => {
	const box = await repository();
	const archived = join(box.root, "archived.jsonl");
	const first = box.start();
	await first.delegate({ ...worker(write("c.txt", "held\n")), isolate: "hold" });
	const { sessionFile } = await first.send("get_state");
	await first.stop();
	renameSync(sessionFile, archived);
	for (const args of [["--session", archived], []]) await box.runOnce(...args, "-p", "hello");
	expect(await box.start("--session", archived).command("/fleet apply 1")).toBe("Run 1's work is applied: c.txt.");
});

test.each([
	["a large ignored folder", "mv data moved", "moved/0"],
	["outside the project", "mv ../elsewhere/only moved", "moved"],
])("undo does not delete what was moved from %s, and cannot go back there", async (_, command, path) => {
	const data = numbered(201, (index) => `data/${index}`);
	const box = await repository({ files: { ".gitignore": "data/\n", "../elsewhere/only": "0\n", ...data } });
	const pi = box.start();
	await pi.work(bash(`${command}; echo x >> b.txt`));
	expect(await pi.command("/fleet undo")).toContain(`${path} was moved here, and cannot be put back`);
	expect(box.read(path)).toBe("0\n");
	expect(box.read("b.txt")).toBe("bee\n");
});

test("a run that the first release stored can be shown, undone and redone", async () => {
	const box = await repository();
	box.write({ secret: "s\n" });
	chmodSync(join(box.cwd, "secret"), 0o600);
	const before = treeOf(box);
	shell(box, "sed -i s/one/uno/ a.txt; rm secret; chmod +x b.txt; mkdir new; echo x > new/c.txt; ln -s a.txt link");
	const after = treeOf(box);
	const fixture = readFileSync(join(import.meta.dirname, "first-release.json"), "utf8");
	const { session, files } = JSON.parse(fixture.replaceAll("$ROOT", box.root));
	writeFiles(box.root, { "old.jsonl": session.map((entry) => `${JSON.stringify(entry)}\n`).join("") });
	for (const [name, { mode, text }] of Object.entries(files)) {
		writeFiles(box.agentDir, { [name]: text });
		chmodSync(join(box.agentDir, name), mode);
	}
	const pi = box.start("--session", join(box.root, "old.jsonl"));
	expect(await pi.command("/fleet diff 1")).toContain("-one\n+uno");
	expect(await pi.command("/fleet undo 1")).toBe("Run 1 is undone.");
	expect(treeOf(box)).toBe(before);
	await pi.command("/fleet redo");
	expect(treeOf(box)).toBe(after);
});

test("a damaged copy is never written to the project", async () => {
	const box = await repository();
	let pi = box.start();
	await pi.work(bash("echo x | tee -a a.txt b.txt"));
	await pi.stop();
	shell({ cwd: conversationsOf(box)[0] }, "grep -rlx bee . | xargs sed -i s/bee/rot/");
	pi = box.start("--continue");
	expect(await pi.command("/fleet undo 1")).toContain("Left alone: b.txt has no saved copy");
	expect(box.read("a.txt")).toBe("one\ntwo\n");
});

test("stored data is private, snapshots go when pi ends, and the oldest checkpoint goes when there is too much", async () => {
	const box = await repository();
	let pi = box.start();
	await pi.work(bash("echo x > first"));
	await pi.work(write("second", "x"));
	await pi.stop();
	const [conversation] = conversationsOf(box);
	expect(statSync(conversation).mode & 0o777).toBe(0o700);
	expect(readdirSync(conversation).filter((name) => name.startsWith("working"))).toEqual([]);
	const oldest = join(conversation, "checkpoints", readdirSync(join(conversation, "checkpoints"))[0]);
	writeFileSync(join(oldest, "size"), String(2 ** 30));
	utimesSync(join(oldest, "size"), 1, 1);
	pi = box.start("--continue");
	await until(() => !existsSync(oldest));
	expect(await pi.command("/fleet undo 1")).toContain("the saved files are gone");
	expect(await pi.command("/fleet undo 2")).toBe("Run 2 is undone.");
});

async function storedConversation() {
	const box = await repository();
	const pi = box.start();
	await pi.work(write("secret.txt", "hunter2\n"));
	const { sessionFile } = await pi.send("get_state");
	await pi.stop();
	const startAndQuit = async (...args) => {
		const later = box.start(...args);
		const state = await later.send("get_state");
		await later.stop();
		return state.sessionFile;
	};
	const filesWithSecret = () => shell(box, "grep -rl hunter2 ../agent || true").split("\n").filter(Boolean);
	return { ...box, sessionFile, startAndQuit, filesWithSecret };
}

test("a deleted conversation's transcripts and checkpoints go at a later start", async () => {
	const box = await storedConversation();
	await box.startAndQuit();
	expect(box.filesWithSecret()).toHaveLength(3);
	rmSync(box.sessionFile);
	await box.startAndQuit();
	expect(box.filesWithSecret()).toEqual([]);
});

test("so does the whole text of a result that was cut", async () => {
	const box = await repository({ worker: () => "a long answer ".repeat(5000) });
	const pi = box.start();
	const [, file] = /whole text from (.*)\]/.exec((await pi.work()).text);
	const { sessionFile } = await pi.send("get_state");
	await pi.stop();
	expect(box.exists(file)).toBe(true);
	rmSync(sessionFile);
	await box.runOnce("-p", "hello");
	expect(box.exists(file)).toBe(false);
});

test("they stay for as long as a fork uses them", async () => {
	const box = await storedConversation();
	const fork = await box.startAndQuit("--fork", box.sessionFile);
	rmSync(box.sessionFile);
	await box.startAndQuit();
	const pi = box.start("--session", fork);
	expect(await pi.command("/fleet undo 1")).toBe("Run 1 is undone.");
	await pi.stop();
	rmSync(fork);
	await box.startAndQuit();
	expect(box.filesWithSecret()).toEqual([]);
});

test("they stay when the session file was only renamed", async () => {
	const box = await storedConversation();
	const renamed = join(dirname(box.sessionFile), "kept.jsonl");
	renameSync(box.sessionFile, renamed);
	await box.startAndQuit();
	expect(box.filesWithSecret()).toHaveLength(3);
});

test("in a large repository, a private file and a private folder come back private", async () => {
	const box = await repository({ files: { ...MANY_FILES, "keys/id": "key\n" } });
	const pi = box.start();
	await pi.work(bash("true"));
	shell(box, "chmod 600 b.txt; chmod 700 keys");
	const before = treeOf(box);
	await pi.work(bash("rm -r a.txt b.txt keys"));
	await pi.command("/fleet undo");
	expect(treeOf(box)).toBe(before);
	expect(shell(box, "stat -c %a keys")).toBe("700\n");
});

test("where there are too many files to read all modes first, one that a command names comes back with its own", async () => {
	const box = await repository({
		files: {
			...numbered(
				10_000,
				(index) => `many/${index}`,
				() => "",
			),
			"keys/id": "key\n",
		},
	});
	shell(box, "chmod 600 b.txt");
	const pi = box.start();
	await pi.work(bash("rm -r b.txt keys; echo x >> a.txt"));
	await pi.command("/fleet undo");
	expect(shell(box, "stat -c %a a.txt b.txt keys")).toBe("644\n600\n755\n");
}, 120_000);

test("in a large repository, staged content comes back after git has pruned it", async () => {
	const box = await repository({ files: MANY_FILES });
	shell(box, "echo staged | tee a.txt > new.txt; git add -A");
	const before = treeOf(box);
	const pi = box.start();
	await pi.work(bash("git reset -q --hard; git gc -q --prune=now"));
	await pi.command("/fleet undo");
	expect(treeOf(box)).toBe(before);
});
