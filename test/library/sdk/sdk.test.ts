import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { createSandbox } from "../../support/sandbox.ts";
import { bash, call, isAlive, isWorker, play, steps, until, write } from "../../support/scene.ts";
import { startModel } from "../../support/scripted-model.ts";
import { sdkSession } from "./sdk-session.ts";

const delegate = (...replies) => call("delegate", { agent: "clerk", task: steps(...replies) });
const throws = () => {
	throw new Error("the database is down");
};

async function sandbox(contents, script = play) {
	const model = await startModel(script);
	const box = createSandbox(model.url, contents);
	for (const name of ["HOME", "PI_CODING_AGENT_DIR", "PI_OFFLINE", "PI_TELEMETRY"]) vi.stubEnv(name, box.env[name]);
	onTestFinished(() => {
		vi.unstubAllEnvs();
		model.close();
		box.remove();
	});
	return { ...box, model };
}

describe.each([
	["with", true],
	["without", false],
])("an SDK session %s bindExtensions", (_, bound) => {
	async function open(options, contents) {
		const box = await sandbox(contents);
		const notices = [];
		const notify = (text) => notices.push(text);
		const stderr = vi.spyOn(console, "error").mockImplementation(notify);
		const session = await sdkSession(box, options, bound ? notify : undefined);
		onTestFinished(() => {
			session.dispose();
			stderr.mockRestore();
		});
		async function ask(...replies) {
			await session.prompt(steps(...replies));
			return session.getLastAssistantText();
		}
		async function offered() {
			await session.prompt("hello");
			return box.model.requests.at(-1).tools.toSorted();
		}
		return { ...box, session, notices, ask, offered };
	}

	test("withholds a custom tool from the first request on, and lends it to a worker", async () => {
		const { ask, model } = await open({ config: {} });
		expect(await ask(call("stock"), delegate(call("stock")))).toMatch(/stock is blocked[\s\S]*saw: 42 bolts/);
		expect(model.requests[0].tools).toEqual(["delegate"]);
		expect(model.requests[0].system).toContain("Looks up stock.");
	});

	test("takes config and fleet from code, and leaves the agent folder's alone", async () => {
		const home = { "orchestrator.json": '{"enabled":false}', "agents/other.md": "---\ndescription: Other.\n---\nGo." };
		const { ask, offered, session, read, agentDir } = await open({ config: { keepTools: ["ext:sdk"] } }, { home });
		expect(await offered()).toEqual(["delegate", "stock"]);
		expect(await ask(call("delegate", { agent: "other", task: "Go." }))).toContain("Agents: clerk.");
		await session.prompt("/orchestrator on");
		expect(read(join(agentDir, "orchestrator.json"))).toBe(home["orchestrator.json"]);
	});

	test("reads the session's own agent folder, not the process's", async () => {
		const home = {
			"orchestrator.json": '{"keepTools":["stock"],"builtinFleet":false}',
			"agents/other.md": "---\ndescription: Mine.\n---\nGo.",
		};
		const box = await sandbox({ home });
		vi.stubEnv("PI_CODING_AGENT_DIR", join(box.root, "elsewhere"));
		const session = await sdkSession(box, { fleet: undefined }, bound ? () => {} : undefined);
		await session.prompt("hello");
		session.dispose();
		expect(box.model.requests[0].tools.toSorted()).toEqual(["delegate", "stock"]);
		expect(box.model.requests[0].system).toContain("Mine.");
	});

	test("is engaged beside another session, also when that one's listener makes it", async () => {
		const { session, ask, cwd, agentDir, model } = await open({ config: { keepTools: ["stock"] } });
		const make = () => sdkSession({ cwd, agentDir }, { config: {} }, bound ? () => {} : undefined);
		const made = [];
		session.subscribe(({ type }) => {
			if (type === "agent_end") made.push(make());
		});
		await ask(call("stock"), delegate("done"));
		for (const other of [await made[0], await make()]) {
			await other.prompt("hello");
			other.dispose();
			expect(model.requests.at(-1).tools).toEqual(["delegate"]);
		}
	});

	test("leaves no undo copies behind when the process ends", async () => {
		const box = await sandbox({ files: { "../tmp/.keep": "" } });
		box.env.TMPDIR = join(box.root, "tmp");
		const copies = () => readdirSync(box.env.TMPDIR).filter((name) => name.startsWith("pi-orchestrator-"));
		const args = [
			join(import.meta.dirname, "disposing-host.ts"),
			steps(delegate(write("a", "x"))),
			bound ? "ui" : "none",
		];
		const host = execFile(process.execPath, args, box);
		await until(() => box.model.requests.length === 4);
		expect(copies()).toHaveLength(1);
		host.stdin.end();
		await once(host, "close");
		expect(copies()).toEqual([]);
	});

	test("lets stored settings win, and saves a toggle", async () => {
		const stored = { enabled: false };
		const storage = { load: () => stored, save: ({ key, value }) => Object.assign(stored, { [key]: value }) };
		const { offered, session } = await open({ config: { enabled: true }, storage });
		expect(await offered()).toEqual(["bash", "delegate", "edit", "read", "stock", "write"]);
		await session.prompt("/orchestrator on");
		expect(stored).toEqual({ enabled: true });
		expect(await offered()).toEqual(["delegate"]);
	});

	test("keeps a restriction from code where storage has no value for it", async () => {
		const storage = { load: () => ({ childBlockedTools: undefined }) };
		const { ask, model } = await open({ config: { childBlockedTools: ["stock"] }, storage });
		await ask(delegate("done"));
		expect(model.requests.find(isWorker).tools.toSorted()).toEqual(["bash", "edit", "read", "write"]);
	});

	test.each([
		["throws", throws],
		["rejects", async () => throws()],
	])("reports a save that %s, and keeps the toggle", async (_, save) => {
		const { offered, session, notices } = await open({ storage: { load: () => ({ enabled: true }), save } });
		await session.prompt("/orchestrator off");
		expect(notices.join("\n")).toMatch(/Not saved.*the database is down/);
		expect(await offered()).toContain("bash");
	});

	test.each([
		["throws", throws, "the database is down"],
		["is async", async () => ({ childBlockedTools: ["stock"] }), "not a promise"],
		["rejects", async () => throws(), "not a promise"],
		["gives unparsed text", () => '{"childBlockedTools": ["stock"]}', "an object"],
	])("delegates nothing when load %s", async (_, load, reason) => {
		const { ask, model } = await open({ storage: { load } });
		expect(await ask(delegate(call("stock")))).toMatch(new RegExp(`Nothing is delegated.*${reason}`));
		expect(model.requests.filter(isWorker)).toEqual([]);
	});

	test("keeps undo data where it is told to", async () => {
		const undoDir = mkdtempSync(join(tmpdir(), "orchestrator-undo-"));
		onTestFinished(() => rmSync(undoDir, { recursive: true }));
		const { ask } = await open({ storage: { undoDir } }, { files: { "a.txt": "old" } });
		expect(await ask(delegate(write("a.txt", "new")))).toContain("completed");
		expect(readdirSync(undoDir)).not.toEqual([]);
	});

	test.each([
		["waits for its model", "NEVER"],
		["runs a command", bash("echo $$ > pid; exec sleep 600")],
	])("can be disposed of while a background worker %s, and the process ends cleanly", async (_, step) => {
		const box = await sandbox();
		const prompt = steps(call("delegate", { agent: "clerk", task: steps(step), background: true }), "started");
		const args = [join(import.meta.dirname, "disposing-host.ts"), prompt, bound ? "ui" : "none"];
		const { promise: ended, resolve } = Promise.withResolvers();
		const host = execFile(process.execPath, args, box, (error, stdout, stderr) => resolve({ error, stdout, stderr }));
		onTestFinished(() => void host.kill());
		await until(() => box.model.requests.length === 3);
		const pid = step !== "NEVER" && (await until(() => box.exists("pid") && box.read("pid")));
		host.stdin.end();
		expect(await ended).toEqual({ error: null, stdout: "disposed\n", stderr: "" });
		if (pid) expect(isAlive(pid)).toBe(false);
	});
});

test("many unsaved sessions add one exit listener to the host's process", async () => {
	const box = await sandbox();
	const before = process.listenerCount("exit");
	for (const name of ["a", "b", "c"]) {
		const session = await sdkSession(box, { config: {} });
		onTestFinished(() => session.dispose());
		await session.prompt(steps(delegate(write(name, name))));
		expect(box.read(name)).toBe(name);
	}
	expect(process.listenerCount("exit") - before).toBeLessThanOrEqual(1);
});
