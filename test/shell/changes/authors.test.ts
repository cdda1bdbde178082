import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { bash, call, steps, until, write } from "../../support/scene.ts";
import { edit, numbered, read, repository, shell, signal, waitFor, worker } from "./project.ts";

describe("a write over a file that has changed", () => {
	test("is refused to a run that is continued after a restart, until it reads again", async () => {
		const box = await repository();
		const first = box.start();
		await first.work(read("a.txt"), "ok");
		await first.work(edit("a.txt", "one", "uno"));
		await first.stop();
		const pi = box.start("--continue");
		await pi.delegate({ run: "1", task: steps([write("a.txt", "stale\n"), write("b.txt", "new\n")]) });
		expect(shell(box, "cat a.txt b.txt")).toBe("uno\ntwo\nnew\n");
		await pi.delegate({ run: "1", task: steps(read("a.txt"), write("a.txt", "fresh\n")) });
		expect(box.read("a.txt")).toBe("fresh\n");
	});

	test("is refused to a run that knows the file from a command", async () => {
		async function userSaves({ step }) {
			if (step !== 1) return;
			// A file's time comes from a coarse clock.
			await sleep(50);
			box.write({ "a.txt": "mine\n" });
		}
		const box = await repository({ worker: userSaves });
		await box.start().work(bash("cat a.txt"), write("a.txt", "stale\n"));
		expect(box.read("a.txt")).toBe("mine\n");
	});

	test("is allowed where the run's own command changed it", async () => {
		const box = await repository();
		await box.start().work(bash("sleep 0.05; sed -i s/one/uno/ a.txt"), write("a.txt", "own\n"));
		expect(box.read("a.txt")).toBe("own\n");
	});
});

test.each([
	["full names", (run) => `sed -i s/old/new/ p${run}/index.ts`],
	["patterns", (run) => `sed -i s/old/new/ p${run}/*.ts`],
	["cd", (run) => `(cd p${run} && sed -i s/old/new/ index.ts)`],
])("parallel commands that tell files of one name apart by %s can be undone one by one", async (_, change) => {
	const files = numbered(
		3,
		(run) => `p${run}/index.ts`,
		() => "old\n",
	);
	const box = await repository({ files });
	const together = (stage, run) =>
		[signal(stage + run), ...[0, 1, 2].map((other) => waitFor(stage + other))].join("; ");
	const tasks = [0, 1, 2].map((run) =>
		worker(bash(`${together("begun", run)}; ${change(run)}; ${together("done", run)}`)),
	);
	const pi = box.start();
	await pi.delegate({ tasks });
	await pi.command("/fleet undo 2");
	expect(shell(box, "cat p*/index.ts")).toBe("new\nold\nnew\n");
});

test("the user's save is marked although a command names another file of that name", async () => {
	const box = await repository({ files: { "api/package.json": "a\n", "web/package.json": "w\n" } });
	const pi = box.start();
	const working = pi.work(bash(`cat api/package.json; ${signal("started")}; ${waitFor("go")}`));
	await until(() => box.exists("../started"));
	box.write({ "web/package.json": "w\nmine\n", "../go": "" });
	await working;
	await pi.command("/fleet undo");
	expect(box.dialogs.at(-1).message).toContain("web/package.json +1 −0 · may hold someone else's change");
});

test("the question says that the stash changed when an older entry was popped", async () => {
	const box = await repository();
	for (const name of ["a.txt", "b.txt"]) {
		box.write({ [name]: "stashed\n" });
		box.git("stash");
	}
	const pi = box.start();
	await pi.work(bash("git stash pop 'stash@{1}'"));
	await pi.command("/fleet undo");
	expect(box.dialogs.at(-1).message).toContain("the stash changed");
});

describe("a formatter's change is undone with the run's", () => {
	const formatterAt = (event) => ({
		"format.ts": `pi.on("${event}", () => fs.writeFileSync("a.txt", fs.readFileSync("a.txt", "utf8").replace("uno", "UNO")));`,
	});
	const inBackground = (...replies) => ({ ...worker(...replies), background: true });
	const pause = bash(`${signal("started")}; ${waitFor("go")}`);

	async function undoWhenDone(box, pi, command) {
		expect(box.read("a.txt")).toBe("UNO\ntwo\n");
		box.write({ "../go": "" });
		await pi.delegate({ action: "wait" });
		await pi.command(command);
		expect(box.read("a.txt")).toBe("one\ntwo\n");
	}

	test("if it runs at the end of the worker's turn", async () => {
		const box = await repository({ extensions: formatterAt("turn_end") });
		const pi = box.start();
		await pi.work(edit("a.txt", "one", "uno"));
		await undoWhenDone(box, pi, "/fleet undo");
	});

	test("if the prompt ends while the run is at work", async () => {
		const box = await repository({ extensions: formatterAt("agent_end") });
		const pi = box.start();
		await pi.delegate(inBackground(edit("a.txt", "one", "uno"), pause));
		await until(() => box.exists("../started"));
		await pi.prompt("How is it going?");
		await undoWhenDone(box, pi, "/fleet undo");
	});

	test("if the prompt ends while another run is at work", async () => {
		const box = await repository({ extensions: formatterAt("agent_end"), worker: waitsForGo });
		async function waitsForGo({ asks }) {
			if (asks.at(-1) === "Think") await until(() => box.exists("../go"));
		}
		const pi = box.start();
		await pi.delegate({ agent: "worker", task: "Think", background: true });
		await pi.work(edit("a.txt", "one", "uno"));
		await undoWhenDone(box, pi, "/fleet undo 2");
	});
});

test("while a turn without a screen waits for a run, the user's save in its file is not the run's", async () => {
	const isWaiting = () => box.parentRequests().length === 2;
	async function userSaves({ step }) {
		if (step !== 1) return;
		await until(isWaiting);
		await sleep(300);
		box.write({ "a.txt": "uno\ntwo\nmine\n" });
	}
	const afterTheEdit = ({ step }) =>
		step === 1 ? until(() => box.workerRequests().length === 2).then(() => {}) : undefined;
	const box = await repository({ worker: userSaves, parent: afterTheEdit });
	const delegation = call("delegate", { ...worker(edit("a.txt", "one", "uno")), background: true });
	await box.runOnce("-p", steps(delegation, "started"));
	expect(box.parentRequests().at(-1).last).toContain("files changed: a.txt +1 −1\n");
});
