import { describe, expect, test } from "vitest";
import { decodeAgent, NO_CHANGES } from "../../../src/index.ts";
import { fakeHost, never, settled, untilAborted } from "./fake-host.ts";

const tasks = (...texts) => texts.map((task) => ({ task }));
const statuses = ({ details }) => details.runs.map(({ status }) => status);
const answering = (text) => () => ({ prompt: async () => ({ text }) });
const PASSED = { outcome: "passed", output: "3 passed" };
const USER_ASKS = { conversation: () => ({ items: [{ kind: "user", text: "Fix the cart" }] }) };

describe("a blocking call", () => {
	test("gives the worker its prompt and task, and returns its answer with a receipt", async () => {
		const host = fakeHost({ worker: () => ({ close: () => ({ changes: NO_CHANGES, note: "a note" }) }) });
		const result = host.call({ task: "Fix it" });
		await host.clock.pass(2000);
		await host.workers[1].answer("Fixed.");
		expect(host.workers[1].job.instructions).toMatch(/^Work\.\n/);
		expect(host.workers[1].prompts).toEqual(["<task>\nFix it\n</task>"]);
		expect((await result).text).toBe(
			'<answer run="1">\nFixed.\n</answer>\n<receipt>\nrun 1 (worker): completed\nno files changed\na note\nno tool calls · 2s · $0.000\n</receipt>',
		);
	});

	test("leaves no timer running", async () => {
		const host = fakeHost({ worker: () => ({ ...answering("Done.")(), verify: async () => PASSED }) });
		await host.call({ task: "A", verify: "make" });
		await host.clock.pass(100);
		expect(host.clock.timers.size).toBe(0);
	});

	test("runs tasks in parallel, up to maxConcurrency", async () => {
		const host = fakeHost({ config: { maxConcurrency: 2 } });
		const result = host.call({ tasks: tasks("A", "B", "C") });
		expect(Object.keys(host.workers)).toEqual(["1", "2"]);
		for (const id of [2, 3, 1]) await host.workers[id].answer(`answer ${id}`);
		expect((await result).text.match(/answer \d/g)).toEqual(["answer 1", "answer 2", "answer 3"]);
	});

	test("passes each answer of a chain to the next step", async () => {
		const host = fakeHost();
		host.call({ chain: tasks("Find it", "Fix {previous}") });
		expect(host.workers[2]).toBeUndefined();
		await host.workers[1].answer("cart.ts");
		expect(host.workers[2].prompts[0]).toContain('Fix <answer run="1">\ncart.ts\n</answer>');
	});

	test("tells a continued run's worker which run it continues", async () => {
		const host = fakeHost({ worker: answering("Done.") });
		await host.call({ task: "A" });
		await host.call({ run: "1", task: "B" });
		expect(host.workers[2].job.continues).toMatchObject({ id: "1", answer: "Done." });
	});

	test("is cancelled by its signal, and keeps the answers that are in", async () => {
		const host = fakeHost();
		const stop = new AbortController();
		const result = host.call({ tasks: tasks("A", "B") }, { signal: stop.signal });
		await host.workers[1].answer("Done.");
		stop.abort();
		expect(statuses(await result)).toEqual(["completed", "cancelled"]);
	});

	test("is cancelled by a signal that was aborted before", async () => {
		expect(statuses(await fakeHost().call({ task: "A" }, { signal: AbortSignal.abort() }))).toEqual(["cancelled"]);
	});

	test("gives the user's request to the worker, and its answer as a reply only if the harness can", async () => {
		const host = fakeHost({ ...USER_ASKS, worker: answering("Fixed.") });
		const replied = await host.call({ reply: true }, { canReply: () => true });
		expect(host.workers[1].job.run.task).toBe("Fix the cart");
		expect(replied.reply).toBe("Fixed.");
		expect(replied.text).not.toContain("Fixed.");
		expect(await host.call({ reply: true })).not.toHaveProperty("reply");
	});

	test("stores a result that is too long, and says where", async () => {
		const kept = [];
		const host = fakeHost({ worker: answering("x".repeat(60_000)), keep: (file) => `/kept/${kept.push(file)}` });
		expect((await host.call({ task: "A" })).text).toMatch(/^\[Cut to fit\..* \/kept\/1\]\n/);
		expect(kept[0].content).toContain("x".repeat(60_000));
	});
});

describe("background runs", () => {
	async function finished(more) {
		const host = fakeHost(more);
		const result = await host.call({ task: "A", background: true });
		await host.workers[1].answer("Done.");
		await host.clock.pass(1000);
		return { ...host, result };
	}

	test("return at once, and wake an idle orchestrator with their result", async () => {
		const { result, delivered } = await finished();
		expect(statuses(result)).toEqual(["running"]);
		expect(delivered).toEqual([{ text: expect.stringContaining("Done."), wake: true }]);
	});

	test("wait for the end of a busy orchestrator's turn", async () => {
		const host = await finished({ presence: () => "busy" });
		expect(host.delivered).toEqual([]);
		expect(await host.endTurn({ isLast: false, hasScreen: true })).toBe(true);
		expect(await host.endTurn({ isLast: true, hasScreen: false })).toBe(false);
	});

	test("hold the last turn of a host without a screen", async () => {
		const host = fakeHost({ presence: () => "busy" });
		await host.call({ task: "A", background: true });
		const turn = host.endTurn({ isLast: true, hasScreen: false });
		await host.workers[1].answer("Done.");
		expect(await turn).toBe(true);
	});

	test("keep a result that could not be delivered, for a wait to fetch", async () => {
		const host = await finished({
			deliver() {
				throw new Error("closed");
			},
		});
		expect(host.clock.timers.size).toBe(0);
		expect((await host.call({ action: "wait" })).text).toContain("Done.");
	});

	test("can be listed and cancelled", async () => {
		const host = fakeHost();
		await host.call({ task: "A", background: true });
		expect((await host.call({ action: "status" })).text).toContain("run 1 (worker): running");
		expect(statuses(await host.call({ action: "cancel", run: "1" }))).toEqual(["cancelled"]);
	});

	test("end when the conversation is left, and wake nobody", async () => {
		const host = fakeHost();
		await host.call({ task: "A", background: true });
		await host.leave();
		expect(host.delivered).toEqual([{ text: expect.stringContaining("cancelled"), wake: false }]);
	});

	test("end when the conversation is gone", async () => {
		const host = fakeHost({ presence: () => "gone" });
		await host.call({ task: "A", background: true });
		await host.clock.pass(1000);
		expect(host.workers[1].job.signal.aborted).toBe(true);
		expect(host.clock.timers.size).toBe(0);
	});
});

describe("messages", () => {
	test("reach a busy worker through steer", async () => {
		const steers = [];
		const host = fakeHost({ worker: () => ({ steer: ({ text }) => steers.push(text) }) });
		expect(host.tell({ text: "Nobody listens" })).toBe(false);
		host.call({ task: "A" });
		await host.call({ run: "1", task: "Also B" });
		expect(host.tell({ text: "Keep legacy.js" })).toBe(true);
		expect(steers).toEqual(["<task>\nAlso B\n</task>", "<user_message>\nKeep legacy.js\n</user_message>"]);
	});

	test("become the next prompt of a worker without steer", async () => {
		const host = fakeHost();
		const result = host.call({ task: "A" });
		host.tell({ text: "Also B" });
		await host.workers[1].answer("Did A.");
		await host.workers[1].answer("Did B.");
		expect(host.workers[1].prompts[1]).toBe("<user_message>\nAlso B\n</user_message>");
		expect((await result).text).toMatch(/Did A\.\n\nDid B\..*already had the 1 message/s);
	});
});

describe("limits", () => {
	test("a worker that never wraps up loses its tools, and its last answer is kept", async () => {
		let turns = 0;
		function worker({ report }) {
			let hasTools = true;
			return {
				withdrawTools() {
					hasTools = false;
				},
				async prompt() {
					for (await settled(); hasTools; turns++) report({ type: "turned" });
					return { text: "Half done." };
				},
			};
		}
		const result = await fakeHost({ config: { maxTurns: 2 }, worker }).call({ task: "A" });
		expect(turns).toBe(7);
		expect(result.text).toMatch(/Half done\..*stopped, did not wrap up after maxTurns \(2\)/s);
	});

	test("maxCostUsd aborts the worker", async () => {
		const host = fakeHost({ config: { maxCostUsd: 1 } });
		const result = host.call({ task: "A" });
		host.workers[1].job.report({ type: "spent", tokens: 5, cost: 1.5 });
		host.workers[1].job.report({ type: "turned" });
		expect((await result).text).toContain("stopped, reached maxCostUsd ($1.00)");
	});

	test("a silent provider is given up on after stallTimeoutMs", async () => {
		const host = fakeHost({ config: { stallTimeoutMs: 5000 } });
		const result = host.call({ task: "A" });
		host.workers[1].job.report({ type: "requested" });
		await host.clock.pass(4900);
		expect(host.workers[1].job.signal.aborted).toBe(false);
		await host.clock.pass(100);
		expect((await result).text).toContain("stopped, stalled");
	});

	/** Workers whose requests take a second, unless `refusal` has something to report. */
	function limitedHost(refusal) {
		const provider = { underWay: 0, refused: 0 };
		const worker = ({ turn, report }) => ({
			async prompt() {
				for (await turn(); refusal(provider, host.clock.now()); await turn()) {
					provider.refused++;
					const limit = refusal(provider, host.clock.now());
					await settled();
					report({ type: "responded", text: "", wantsTools: false, failed: true });
					report({ type: "limited", ...limit });
				}
				provider.underWay++;
				await new Promise((resolve) => host.clock.after(1000, resolve));
				provider.underWay--;
				report({ type: "responded", text: "Done.", wantsTools: false });
				return { text: "Done." };
			},
		});
		const host = fakeHost({ worker });
		return { ...host, provider };
	}

	test.each([
		["asks for 30 seconds' rest", 24, (_, now) => now < 30_000 && { retryAfterMs: 30_000 - now }, 8],
		["takes two requests at a time", 8, ({ underWay }) => underWay >= 2 && {}, 12],
	])("all tasks complete where the provider %s", async (_, amount, refusal, mostRefused) => {
		const host = limitedHost(refusal);
		const result = host.call({ tasks: tasks(...Array(amount).fill("A")) });
		await host.clock.pass(60_000);
		expect(statuses(await result)).toEqual(Array(amount).fill("completed"));
		expect(host.provider.refused).toBeLessThanOrEqual(mostRefused);
	});

	test("two requests of one worker both get their turn after a pause", async () => {
		const worker = ({ turn, report }) => ({
			async prompt() {
				report({ type: "limited", retryAfterMs: 500 });
				await Promise.all([turn(), turn()]);
				return { text: "Done." };
			},
		});
		const host = fakeHost({ worker });
		const result = host.call({ task: "A" });
		await host.clock.pass(500);
		expect(statuses(await result)).toEqual(["completed"]);
	});
});

describe("verify", () => {
	test("runs once for all tasks, and a failure is repaired", async () => {
		const outcomes = [{ outcome: "failed", output: "1 failed" }, PASSED];
		const host = fakeHost({ worker: () => ({ verify: async () => outcomes.shift() }) });
		const result = host.call({ tasks: tasks("A", "B"), verify: "make" });
		await host.workers[1].answer("Did A.");
		expect(outcomes).toHaveLength(2);
		await host.workers[2].answer("Did B.");
		expect(host.workers[1].prompts[1]).toContain("1 failed");
		await host.workers[1].answer("Repaired.");
		expect((await result).text).toMatch(/Did A\.\n\nRepaired\..*verify: passed, "make"\n> 3 passed.*Did B\./s);
	});

	test("stops a run whose worker cannot run it, and does not hang", async () => {
		expect(statuses(await fakeHost({ worker: answering("Done.") }).call({ task: "A", verify: "make" }))).toEqual([
			"stopped",
		]);
	});

	async function slowCheck(verify, ms) {
		const host = fakeHost({ config: { commandTimeoutMs: 2000 }, worker: () => ({ verify }) });
		const result = host.call({ task: "A", verify: "make" });
		await host.workers[1].answer("Done.");
		await host.clock.pass(ms);
		return { ...host, result };
	}

	test.each([
		["rejects", (_, signal) => untilAborted(signal)],
		["claims a pass", (_, signal) => untilAborted(signal).catch(() => PASSED)],
	])("that %s at commandTimeoutMs has failed, and the worker is told why", async (_, verify) => {
		expect((await slowCheck(verify, 2000)).workers[1].prompts[1]).toContain("Stopped after 2s (commandTimeoutMs).");
	});

	test("that ignores a stop leaves no timer to keep the process alive", async () => {
		const host = fakeHost({ worker: () => ({ verify: never }) });
		host.call({ task: "A", verify: "make" });
		await host.workers[1].answer("Done.");
		host.call({ action: "cancel" });
		await host.clock.pass(4000);
		expect(host.clock.timers.size).toBe(0);
	});

	test("that ignores commandTimeoutMs fails the run", async () => {
		const { result } = await slowCheck(never, 5000);
		expect((await result).text).toContain("failed, error: a tool or provider ignored the stop");
	});
});

describe("a host whose tools are shell, read_file and write_file", () => {
	test.each([
		["tools: shell", ["shell"]],
		["tools: Read, Bash", ["read_file", "shell"]],
		["disallowedTools: Write, Edit", ["read_file", "shell"]],
		["readonly: true", ["read_file"]],
	])("grants an agent with `%s` the tools %j", (line, names) => {
		const { agent } = decodeAgent(`---\ndescription: Works.\n${line}\n---\nWork.`, "worker.md");
		const host = fakeHost({ fleet: [agent] });
		host.call({ task: "A" });
		expect(
			host.workers[1].job
				.tools()
				.map(({ name }) => name)
				.sort(),
		).toEqual(names);
	});

	test("merges a copy, and applies one that is held", async () => {
		const host = fakeHost({
			situation: { canIsolate: true },
			worker: () => ({ ...answering("Done.")(), merge: async () => ({ changed: [], conflicts: ["a.ts"] }) }),
			apply: async ({ id }) => ({ text: `Applied ${id}.`, isError: false }),
		});
		expect((await host.call({ task: "A", isolate: "merge" })).text).toContain("stopped, its work is held");
		expect((await host.call({ action: "apply", run: "1" })).text).toBe("Applied 1.");
	});
});

describe("faults", () => {
	const boom = () => {
		throw new Error("boom");
	};

	test.each([
		["at its start", boom],
		["in prompt", () => ({ prompt: boom })],
		["in verify", () => ({ verify: boom })],
	])("a worker that throws %s fails its run and no other", async (_, faulty) => {
		const sound = { ...answering("Done.")(), verify: async () => PASSED };
		const host = fakeHost({ worker: ({ run }) => ({ ...sound, ...(run.id === "1" && faulty()) }) });
		const result = await host.call({ tasks: [{ task: "A", verify: "make" }, { task: "B" }] });
		expect(statuses(result)).toEqual(["failed", "completed"]);
		expect(result.text).toContain("failed, error: boom");
	});

	test("a worker that ignores the stop is given up on after three seconds", async () => {
		const host = fakeHost({ worker: () => ({ prompt: never }) });
		await host.call({ task: "A", background: true });
		const result = host.call({ action: "cancel" });
		await host.clock.pass(2999);
		expect(host.state().live).toHaveLength(1);
		await host.clock.pass(1);
		expect((await result).text).toContain("ignored the stop");
	});

	test.each([
		["throws", boom],
		["hangs", never],
	])("a worker whose close %s keeps its answer", async (_, close) => {
		const host = fakeHost({ config: { commandTimeoutMs: 1000 }, worker: () => ({ ...answering("Done.")(), close }) });
		const result = host.call({ task: "A" });
		await host.clock.pass(1000);
		expect((await result).text).toMatch(/Done\..*completed.*it did not close cleanly/s);
	});

	test("neither a record nor a display that fails costs the result", async () => {
		const host = fakeHost({ worker: answering("Done."), record: boom });
		expect((await host.call({ task: "A" }, { onWaiting: boom })).text).toMatch(/Done\..*record was not saved: boom/s);
	});

	test("a call never rejects", async () => {
		expect(await fakeHost().call("work")).toMatchObject({ isError: true });
		expect(await fakeHost({ conversation: boom }).call({ task: "A" })).toMatchObject({ text: "boom", isError: true });
	});
});
