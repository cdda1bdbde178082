import { mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { bash, call, steps, until, write } from "../../support/scene.ts";
import {
	COMMIT,
	conversationsOf,
	crash,
	edit,
	receipt,
	repository,
	shell,
	signal,
	treeOf,
	waitFor,
	worker,
} from "./project.ts";

const holding = (...replies) => ({ ...worker(...replies), isolate: "hold" });
const APPLIED = "Run 1's work is applied: c.txt.";
const heldMarks = (box) => shell(box, "find ../agent -name held").split("\n").filter(Boolean);

async function heldByTwo(...replies) {
	const box = await repository();
	const original = box.start();
	await original.delegate(holding(write("c.txt", "c\n"), ...replies));
	const fork = box.start("--fork", (await original.send("get_state")).sessionFile);
	await fork.send("get_state");
	return { box, original, fork };
}

test.each([
	["original", "fork"],
	["fork", "original"],
])("work that the %s discards can still be applied in the %s", async (discarding, applying) => {
	const both = await heldByTwo();
	expect(await both[discarding].command("/fleet discard 1")).toBe(
		"Run 1's work is discarded here. Its files stay, because another conversation still holds it.",
	);
	expect(await both[applying].command("/fleet apply 1")).toBe(APPLIED);
});

test("a fork holds work whose record has a Unicode line separator in it", async () => {
	const { original, fork } = await heldByTwo("One\u2028two");
	await original.command("/fleet discard 1");
	expect(await fork.command("/fleet apply 1")).toBe(APPLIED);
});

test("work is deleted when the last conversation that holds it discards it", async () => {
	const { box, original, fork } = await heldByTwo();
	await original.command("/fleet discard 1");
	expect(await fork.command("/fleet discard 1")).toBe("Run 1's work is discarded.");
	expect(conversationsOf(box).flatMap((cwd) => shell({ cwd }, "find . -name 'held-*'") || [])).toEqual([]);
});

test("applied work is kept from pruning until no conversation holds it", async () => {
	const { box, original, fork } = await heldByTwo();
	await original.command("/fleet apply 1");
	expect(heldMarks(box)).toHaveLength(1);
	await fork.command("/fleet apply 1");
	expect(heldMarks(box)).toEqual([]);
});

async function deleteAndRestart(box, pi) {
	const { sessionFile } = await pi.send("get_state");
	await pi.stop();
	rmSync(sessionFile);
	await box.runOnce("-p", "hello");
}

test("discarded work is deleted at a later start, once every fork that held it is deleted", async () => {
	const { box, original, fork } = await heldByTwo();
	const second = box.start("--fork", (await original.send("get_state")).sessionFile);
	await second.send("get_state");
	await original.command("/fleet discard 1");
	await deleteAndRestart(box, fork);
	expect(heldMarks(box)).toHaveLength(1);
	await deleteAndRestart(box, second);
	expect(shell(box, "find ../agent -name 'held-*'")).toBe("");
});

test("applied work may be pruned once the fork that held it is deleted", async () => {
	const { box, original, fork } = await heldByTwo();
	await original.command("/fleet apply 1");
	await deleteAndRestart(box, fork);
	expect(heldMarks(box)).toEqual([]);
});

test("work that a fork discards is deleted with the original, which was the last to hold it", async () => {
	const { box, original, fork } = await heldByTwo();
	await fork.command("/fleet discard 1");
	await deleteAndRestart(box, original);
	expect(shell(box, "find ../agent -name 'held-*'")).toBe("");
});

test("a fork that is made after a discard, from before it, is told why the work is gone", async () => {
	const box = await repository();
	const pi = box.start();
	await pi.delegate(holding(write("c.txt", "c\n")));
	await pi.prompt("hello");
	await pi.command("/fleet discard 1");
	const { messages } = await pi.send("get_fork_messages");
	await pi.send("fork", { entryId: messages[1].entryId });
	expect(await pi.command("/fleet apply 1")).toContain("it was discarded or applied on another branch");
});

async function crashed() {
	const box = await repository();
	const pi = box.start();
	const command = `echo c > c.txt; ${signal("started")}; ${waitFor("go")}`;
	await pi.delegate({ ...holding(bash(command)), background: true });
	await until(() => box.exists("../started"));
	const { sessionFile } = await pi.send("get_state");
	await crash(pi);
	box.write({ "../go": "" });
	return { box, sessionFile };
}

test("after a crash, a fork in a twin of the project and the original each apply the work to their own", async () => {
	const { box, sessionFile } = await crashed();
	shell(box, "cp -a . ../twin");
	const fork = box.startWith({ cwd: join(box.root, "twin") }, "--fork", sessionFile);
	expect(await fork.command("/fleet apply 1")).toBe(APPLIED);
	expect(box.exists("c.txt")).toBe(false);
	expect(await box.start("--session", sessionFile).command("/fleet apply 1")).toBe(APPLIED);
});

test("after a crash, a fork and the original that start together both hold the work", async () => {
	const { box, sessionFile } = await crashed();
	const both = [box.start("--fork", sessionFile), box.start("--session", sessionFile)];
	const diffs = await Promise.all(both.map((pi) => pi.command("/fleet diff 1")));
	expect(diffs[0]).toMatch(/^diff --git b\/c.txt b\/c.txt\n.*\n\+c\n?$/s);
	expect(diffs[1]).toBe(diffs[0]);
});

const savedIn = (notice) => [...notice.matchAll(/^ {2}(\/.*)$/gm)].map(([, path]) => path);

test("under --no-session, held work is left as a private patch that git can apply", async () => {
	const box = await repository();
	const script = String.raw`printf '\0\377' > bytes; printf 'caf\351\n' > latin; ln -s a.txt link; chmod +x a.txt; rm b.txt`;
	const delegation = call("delegate", holding(edit("a.txt", "one", "uno"), bash(script)));
	const { stderr } = await box.runOnce("--no-session", "-p", steps(delegation, "done"));
	const [patch] = savedIn(stderr);
	expect(statSync(dirname(patch)).mode & 0o777).toBe(0o700);
	shell(box, `cp -a . ../twin; git apply "${patch}"; cd ../twin; sed -i s/one/uno/ a.txt; ${script}`);
	expect(treeOf(box)).toBe(treeOf({ cwd: join(box.root, "twin") }));
});

test("under --no-session, a held file that is too large for a patch is left whole beside it", async () => {
	const box = await repository();
	shell(box, "head -c 17000000 /dev/zero > large");
	const delegation = call("delegate", holding(bash("echo end >> large; echo d > d.txt")));
	const { stderr } = await box.runOnce("--no-session", "-p", steps(delegation, "done"));
	const [patch, whole] = savedIn(stderr);
	expect(shell(box, `git apply "${patch}"; cat d.txt; tail -c 4 "${whole}"`)).toBe("d\nend\n");
	expect(whole).toMatch(/\.files\/large$/);
});

test("under --no-session, a new conversation leaves the last one's held work and commits, but not what it applied", async () => {
	const box = await repository();
	const pi = box.start("--no-session");
	await pi.delegate(holding(write("c.txt", "c\n")));
	await pi.command("/fleet apply 1");
	await pi.delegate(holding(bash(`echo d > d.txt; git add d.txt; ${COMMIT} -m d`)));
	await pi.send("new_session");
	const [file] = savedIn(pi.notices().at(-1));
	expect(readdirSync(dirname(file)).map((name) => name.replace(/-\d{13}/, ""))).toEqual([
		"held-2.patch",
		"run-2.bundle",
	]);
});

test.each([
	["the file that was written", "event.input.path", "a.txt"],
	["another file", '"b.txt"', "b.txt"],
])("the receipt says so when a hook rewrites %s in the real project", async (_, path, file) => {
	const format = `pi.on("tool_result", (event) => { if (event.toolName === "edit") fs.appendFileSync(${path}, "formatted\\n"); });`;
	const box = await repository({ extensions: { "format.ts": format } });
	const result = await box.start().delegate(holding(edit("a.txt", "one", "uno")));
	expect(receipt(result)).toContain(`changed in the real project while its commands or hooks ran: ${file}`);
});

test("under --no-session, the work of a run that is still going when pi ends is left as a patch", async () => {
	const box = await repository();
	const pi = box.start("--no-session");
	const task = worker(write("c.txt", "c\n"), bash(signal("started")), "NEVER");
	await pi.delegate({ ...task, isolate: "merge", background: true });
	await until(() => box.exists("../started"));
	await pi.stop();
	const [patch] = savedIn(pi.notices().at(-1));
	shell(box, `git apply "${patch}"`);
	expect(box.read("c.txt")).toBe("c\n");
});

test("under --no-session, held work stays in a folder that is named if no patch can be written", async () => {
	const box = await repository();
	box.write({ "../agent/orchestrator/unapplied": "a file is in the way" });
	const delegation = call("delegate", holding(write("c.txt", "precious\n")));
	const { stderr } = await box.runOnce("--no-session", "-p", steps(delegation, "done"));
	const [, kept] = /Its files are in (.*pi-orchestrator-[\da-f-]{36})$/m.exec(stderr);
	onTestFinished(() => rmSync(kept, { recursive: true }));
	expect(shell({ cwd: kept }, "grep -rhx precious .")).toBe("precious\n");
});

/** Under --no-session, one run holds c.txt and another is writing d.txt. */
async function unsavedAtWork() {
	const box = await repository();
	const temporary = join(box.root, "temporary");
	mkdirSync(temporary);
	const pi = box.startWith({ env: { ...box.env, TMPDIR: temporary } }, "--no-session");
	await pi.delegate(holding(write("c.txt", "c\n")));
	const command = `echo d > d.txt; ${signal("started")}; ${waitFor("go")}`;
	await pi.delegate({ ...holding(bash(command)), background: true });
	await until(() => box.exists("../started"));
	const leftBehind = () => readdirSync(temporary).filter((name) => name.startsWith("pi-orchestrator-"));
	async function kill() {
		await crash(pi);
		box.write({ "../go": "" });
	}
	return { box, leftBehind, kill };
}

test.each([[[]], [["--no-session"]]])(
	"under --no-session, the work that a killed pi held is left as patches by the next start %j",
	async (args) => {
		const { box, leftBehind, kill } = await unsavedAtWork();
		await kill();
		const later = box.start(...args);
		await until(() => leftBehind().length === 0 || later.notices().length > 0);
		await later.stop();
		const patches = savedIn(later.notices().join("\n"));
		expect(statSync(dirname(patches[0])).mode & 0o777).toBe(0o700);
		for (const patch of patches) shell(box, `git apply "${patch}"`);
		expect(shell(box, "cat c.txt d.txt")).toBe("c\nd\n");
		expect(leftBehind()).toEqual([]);
		expect((await box.runOnce("-p", "hello")).stderr).toBe("");
	},
);

test("under --no-session, another start leaves the work of a pi that is still running", async () => {
	const { box, leftBehind, kill } = await unsavedAtWork();
	expect((await box.runOnce("-p", "hello")).stderr).toBe("");
	expect(leftBehind()).toHaveLength(1);
	await kill();
});

test("under --no-session, a killed pi's work stays and is named until its patches can be written", async () => {
	const { box, leftBehind, kill } = await unsavedAtWork();
	await kill();
	box.write({ "../agent/orchestrator/unapplied": "a file is in the way" });
	expect((await box.runOnce("-p", "hello")).stderr).toContain(leftBehind()[0]);
	rmSync(join(box.agentDir, "orchestrator/unapplied"));
	expect(savedIn((await box.runOnce("-p", "hello")).stderr)).toHaveLength(2);
});

test("a worker cannot read a patch that was left, since no guard knows the files in it", async () => {
	const patch = "../agent/orchestrator/unapplied/conversation-0123abcd/held-1-1.patch";
	const box = await repository({ files: { [patch]: "+hunter2\n" } });
	await box.start().work(call("read", { path: patch }));
	expect(box.workerRequests().at(-1).raw).not.toContain("hunter2");
});
