import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { bash, call, isAlive, never, scene, steps, until } from "../../support/scene.ts";

const worker = (...replies) => ({ agent: "worker", task: steps(...replies) });
const background = (...replies) => ({ ...worker(...replies), background: true });
const statuses = ({ runs }) => runs.map(({ status }) => status);
const waitFor = (file) => bash(`until [ -e ${file} ]; do sleep 0.02; done`);
const SLEEPER = { text: "so far", ...bash("echo $$ > pid; sleep 100") };
const COMMANDS = `
	pi.registerCommand("again", { handler: (_, ctx) => ctx.reload() });
	pi.registerCommand("back", { handler: (_, ctx) => ctx.navigateTree(ctx.sessionManager.getEntries().findLast((e) => e.message?.role === "toolResult").id) });`;

test("background results wake an idle orchestrator once, together, and leave the prompt the same", async () => {
	const held = Promise.withResolvers();
	const box = await scene({ worker: ({ asks }) => held.promise.then(() => `answer ${asks[0]}`) });
	const pi = box.start();
	const started = await pi.delegate({ tasks: ["a", "b"].map((task) => ({ agent: "scout", task })), background: true });
	expect(started.runs.map(({ id, status }) => [id, status])).toEqual([
		["1", "running"],
		["2", "running"],
	]);
	const woken = pi.next(({ type }) => type === "agent_settled");
	held.resolve();
	await woken;
	const { last } = box.parentRequests().at(-1);
	expect(last.match(/^answer [ab]$/gm).sort()).toEqual(["answer a", "answer b"]);
	const again = await pi.delegate({ action: "wait", run: "1" });
	expect(again.text).toMatch(/^You already have the answer of run 1/);
	expect(pi.delivered()).toHaveLength(1);
	expect(new Set(box.parentRequests().map(({ system, body }) => system + JSON.stringify(body.tools))).size).toBe(1);
});

test("a result that comes while the orchestrator is busy joins its next request, and survives Esc", async () => {
	const box = await scene();
	const pi = box.start();
	await pi.prompt(steps(call("delegate", background("early")), call("delegate", worker(bash("sleep 0.5"), "late"))));
	expect(box.parentRequests().at(-1).last).toContain("early");

	const busy = pi.prompt(steps(call("delegate", background(waitFor("go"), "kept")), "NEVER"));
	await until(() => pi.widget().join().includes("until"));
	box.write({ go: "" });
	await until(() => pi.widget().length === 1);
	await pi.send("clear_queue");
	await pi.send("abort");
	await busy;
	expect(pi.delivered().map(({ content }) => content.match(/early|kept/)[0])).toEqual(["early", "kept"]);
	expect((await pi.send("get_state")).isStreaming).toBe(false);
});

test.each([[["-p"]], [["--mode", "json"]]])("pi %s waits for background results and then exits", async (mode) => {
	const box = await scene();
	const { code, stdout } = await box.runOnce(
		...mode,
		steps(call("delegate", background(bash("sleep 0.4"), "slow answer")), "started"),
	);
	expect(code).toBe(0);
	expect(stdout).toMatch(/heard: .*slow answer/s);
});

test("a live run is steered by the model and by the user, even while it gives its last reply", async () => {
	const held = Promise.withResolvers();
	const box = await scene({ worker: ({ turn }) => (turn === 0 ? held.promise : undefined) });
	const pi = box.start();
	await pi.delegate(background());
	expect((await pi.delegate({ run: 1, task: "from the model" })).text).toContain("Queued for run 1");
	expect(await pi.command("/fleet steer 1 /from the  user")).toBe("Queued for run 1.");
	held.resolve("nearly done");
	await until(() => pi.delivered().length);
	expect(box.workerRequests().at(-1).asks.slice(1)).toEqual(["from the model", "/from the  user"]);
	expect(pi.delivered()[0].content).toContain("heard: /from the  user");
});

test("a finished run is continued with its context, also after a restart", async () => {
	const box = await scene();
	let pi = box.start();
	await pi.work("first answer");
	await pi.delegate({ run: "1", task: "second task" });
	await pi.stop();
	pi = box.start("--continue");
	const { text } = await pi.delegate({ run: "1", task: "third task" });
	expect(text).toContain("run 3 (worker, continuing run 2): completed");
	expect(box.workerRequests().at(-1).raw).toMatch(/first answer.*second task.*third task/);
	expect(pi.delivered()).toEqual([]);
});

test("status lists runs and the fleet; wait and cancel take one run or all", async () => {
	const box = await scene();
	const pi = box.start();
	await pi.delegate({
		tasks: [worker(waitFor("go"), "waited for"), worker("NEVER"), worker("NEVER"), worker("NEVER")],
		background: true,
	});
	expect((await pi.delegate({ action: "status" })).text).toMatch(
		/run 1 \(worker\): running.*run 4.*- scout \(looks only\)/s,
	);
	const waiting = pi.delegate({ action: "wait", run: "1" });
	await pi.next(({ type, toolName }) => type === "tool_execution_start" && toolName === "delegate");
	box.write({ go: "" });
	expect((await waiting).text).toContain("waited for");
	expect(statuses(await pi.delegate({ action: "cancel", run: "2" }))).toEqual(["cancelled"]);
	expect(statuses(await pi.delegate({ action: "cancel" }))).toEqual(["cancelled", "cancelled"]);
	expect(pi.delivered()).toEqual([]);
});

test("Esc leaves background runs going, until the user stops them", async () => {
	const box = await scene();
	const pi = box.start();
	await pi.delegate(background(SLEEPER));
	const waiting = pi.delegate({ action: "wait" });
	await pi.next(({ type, toolName }) => type === "tool_execution_start" && toolName === "delegate");
	await until(() => box.exists("pid") && box.read("pid"));
	await pi.send("abort");
	expect(statuses(await waiting)).toEqual(["running"]);
	expect(await pi.command("/fleet")).toMatch(/1 worker .*\$ echo/);
	expect(isAlive(box.read("pid"))).toBe(true);
	await pi.command("/fleet stop all");
	await until(() => pi.delivered().length);
	expect(pi.delivered()[0].content).toMatch(/so far.*cancelled, the user stopped it/s);
	expect(isAlive(box.read("pid"))).toBe(false);
});

test("maxConcurrency holds across calls, and too many waiting tasks are refused at once", async () => {
	let [now, most] = [0, 0];
	const box = await scene({
		config: { maxConcurrency: 2 },
		async worker() {
			most = Math.max(most, ++now);
			await sleep(100);
			now--;
		},
	});
	const pi = box.start();
	const three = { tasks: Array(3).fill(worker("ok")) };
	await pi.prompt(steps([call("delegate", three), call("delegate", three)]));
	expect([most, box.workerRequests().length]).toEqual([2, 6]);
	expect(await pi.delegate({ tasks: Array(259).fill(worker("ok")) })).toMatchObject({
		isError: true,
		text: expect.stringContaining("at most 256"),
	});
});

test("at maxTurns the worker is asked to wrap up, and five turns later it can only answer", async () => {
	const box = await scene({
		agents: { "brief.md": "---\nmax_turns: 2\n---\nWork." },
		worker({ asks: [task], last, body }) {
			if (task === "obey" && last.includes("turn limit")) return "wrapped up";
			if (task === "ignore" && body.tool_choice === "none") return "had to answer";
			return { text: "still going", ...call("read", { path: "a" }) };
		},
	});
	const pi = box.start();
	expect((await pi.delegate({ agent: "brief", task: "ignore" })).text).toMatch(/had to answer.*asked to wrap up/s);
	expect(box.workerRequests().findIndex(({ last }) => last.includes("turn limit"))).toBe(2);
	expect(box.workerRequests().findIndex(({ body }) => body.tool_choice === "none")).toBe(7);
	expect((await pi.delegate({ agent: "brief", task: "obey" })).text).toMatch(
		/wrapped up.*completed.*asked to wrap up/s,
	);
	expect((await pi.delegate({ agent: "brief", task: "defy" })).text).toMatch(
		/still going.*stopped, did not wrap up after maxTurns \(2\).*\$0\.016/s,
	);
});

test("maxCostUsd stops a run in flight", async () => {
	const box = await scene({ config: { maxCostUsd: 0.003 } });
	expect((await box.start().work(bash("true"), bash("touch late"))).text).toContain(
		"stopped, reached maxCostUsd ($0.003)",
	);
	expect([box.workerRequests().length, box.exists("late")]).toEqual([2, false]);
});

test("a silent provider is a stall, and a quiet command is not", async () => {
	const pi = (await scene({ config: { stallTimeoutMs: 1000 } })).start();
	const result = await pi.delegate({
		tasks: [worker("NEVER"), worker({ text: "half a", stream: "silent" }), worker(bash("sleep 1.6"))],
	});
	expect(statuses(result)).toEqual(["stopped", "stopped", "completed"]);
	expect(result.text).toMatch(/stalled.*half a.*stalled/s);
});

test("a tool that ignores being stopped does not hold its run", async () => {
	const stuck = `tool("stuck", { execute: () => new Promise(() => fs.writeFileSync("../began", "")) });`;
	const box = await scene({ extensions: { "stuck.ts": stuck } });
	const pi = box.start();
	await pi.delegate(background(call("stuck")));
	await until(() => box.exists("../began"));
	expect((await pi.delegate({ action: "cancel" })).text).toMatch(/cancelled.*ignored the stop/s);
});

test.each([
	["/new", (pi) => pi.send("new_session"), false],
	["/resume", (pi, other) => pi.send("switch_session", { sessionPath: other }), false],
	["/fork", (pi) => pi.send("clone"), false],
	["/tree", (pi) => pi.command("/back"), false],
	["/reload", (pi) => pi.command("/again"), true],
	["exit", (pi) => pi.stop(), undefined],
])("%s ends runs and their commands, and leaves the result where the run began", async (_, leave, staysInView) => {
	// Going back past a run's changes offers to undo them.
	const box = await scene({ extensions: { "commands.ts": COMMANDS }, onDialog: () => ({ cancelled: true }) });
	const pi = box.start();
	await pi.prompt("another conversation");
	const other = (await pi.send("get_state")).sessionFile;
	await pi.send("new_session");
	await pi.delegate(background(SLEEPER));
	const { sessionFile } = await pi.send("get_state");
	await until(() => box.exists("pid") && box.read("pid"));
	await leave(pi, other);
	expect(isAlive(box.read("pid"))).toBe(false);
	expect(readFileSync(sessionFile, "utf8").match(/"orchestrator-result".*so far.*cancelled/g)).toHaveLength(1);
	if (staysInView !== undefined) {
		await pi.prompt("hello");
		expect(box.parentRequests().at(-1).raw.includes("<receipt>\\nrun 1")).toBe(staysInView);
		expect(statuses(await pi.work("fine"))).toEqual(["completed"]);
	}
	expect([await pi.stop(), pi.stderr(), pi.events.filter(({ type }) => type === "extension_error")]).toEqual([
		0,
		"",
		[],
	]);
});

test("runs cut off by a crash show as such after resume, once, and can be continued", async () => {
	const box = await scene({
		config: { maxConcurrency: 1 },
		worker: ({ turn, asks }) => (turn === 1 && asks.length === 1 ? never() : undefined),
	});
	let pi = box.start();
	await pi.delegate({
		tasks: [worker({ text: "so far", ...bash("echo marker") }), { agent: "scout", task: "queued brief" }],
		background: true,
	});
	await until(() => box.workerRequests().length === 2);
	pi.child.kill("SIGKILL");
	await pi.exited;
	pi = box.start("--continue");
	expect(await pi.command("/fleet")).toMatch(/× 1 worker.*cut off.*\n× 2 scout/);
	await pi.stop();
	pi = box.start("--continue");
	await pi.delegate({ run: "1", task: "go on" });
	expect(box.workerRequests().at(-1).results).toEqual(["marker\n"]);
	await pi.delegate({ run: "2", task: "go on" });
	expect(box.workerRequests().at(-1).asks).toEqual(["queued brief\n\ngo on"]);
	const reports = box
		.parentRequests()
		.at(-1)
		.asks.filter((text) => text.includes("cut off"));
	expect(reports).toEqual([expect.stringMatching(/so far.*run 1 \(worker\): failed, cut off.*1 tool call.*\$0\.002/s)]);
});

test("a message that comes during the last reply does not cost the report", async () => {
	const held = Promise.withResolvers();
	const box = await scene({ worker: ({ turn }) => (turn === 0 ? held.promise : "Will do.") });
	const pi = box.start();
	const working = pi.delegate({ agent: "scout", task: "look" });
	await until(() => box.workerRequests().length === 1);
	await pi.command("/fleet steer 1 be brief");
	held.resolve("The report.");
	expect((await working).text).toContain('<answer run="1">\nThe report.\n\nWill do.\n</answer>');
});

test("a result that comes while pi prepares the user's prompt does not knock the prompt out", async () => {
	const slow = `pi.on("input", async (e) => { if (e.text === "mine") { fs.writeFileSync("go", ""); await new Promise((r) => setTimeout(r, 1000)); } });`;
	const box = await scene({
		extensions: { "slow.ts": slow },
		parent: ({ last }) => (last.includes("<receipt>") ? sleep(1200, "noted") : undefined),
	});
	const pi = box.start();
	await pi.delegate(background(waitFor("go"), "late"));
	await pi.prompt("mine");
	await until(() => pi.delivered().length === 1);
	expect(box.parentRequests().some(({ last }) => last === "mine")).toBe(true);
});

test("after a compaction that leaves no assistant message, workers' tools are lent and guarded, and a lost answer can be had again", async () => {
	const squeeze = `
		pi.on("tool_call", (e) => e.input.command === "touch barred" ? { block: true, reason: "no" } : undefined);
		pi.registerCommand("note", { handler: async () => pi.sendMessage({ customType: "x", content: "x", display: false }) });
		pi.on("session_before_compact", (e) => ({ compaction: { summary: "s", firstKeptEntryId: e.branchEntries.at(-1).id, tokensBefore: 1 } }));`;
	const box = await scene({ extensions: { "squeeze.ts": squeeze }, settings: { compaction: { keepRecentTokens: 1 } } });
	const pi = box.start();
	await pi.work("early answer");
	await pi.delegate(background(waitFor("go"), bash("touch barred"), bash("touch made")));
	await pi.command("/note");
	await pi.send("compact");
	expect((await pi.send("get_messages")).messages.map(({ role }) => role)).not.toContain("assistant");
	box.write({ go: "" });
	await until(() => pi.delivered().length === 1);
	expect([box.exists("made"), box.exists("barred")]).toEqual([true, false]);
	expect(pi.delivered()[0].content).toContain('"touch made" exit 0');
	await until(async () => !(await pi.send("get_state")).isStreaming);
	expect((await pi.delegate({ action: "wait", run: "1" })).text).toContain("early answer");
});

test("the editor dialog of a cancelled run does not hold up later approvals", async () => {
	const ask = `pi.on("tool_call", async (e, ctx) => { if (e.toolName === "bash") await (e.input.command === "first" ? ctx.ui.editor("Why?") : ctx.ui.confirm("Allow?", "")); });`;
	const pi = (await scene({ extensions: { "ask.ts": ask }, onDialog: () => ({ confirmed: true }) })).start();
	await pi.delegate(background(bash("first")));
	await until(() => pi.events.some(({ method }) => method === "editor"));
	await pi.delegate({ action: "cancel" });
	expect((await pi.work(bash("echo second"))).text).toContain("saw: second");
});

test("a part of a model's id is an error that names the nearest", async () => {
	const pi = (await scene()).start();
	expect(await pi.delegate({ ...worker("x"), model: "oth" })).toMatchObject({
		isError: true,
		text: expect.stringContaining("The nearest is scripted/other."),
	});
});
