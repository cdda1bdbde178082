import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test } from "vitest";
import { bash, call, scene, until, write } from "../../support/scene.ts";
import { openTerminal } from "../../support/terminal.ts";

const ASK = `pi.on("tool_call", async (e, ctx) => e.input.command?.startsWith("touch") && !(await ctx.ui.confirm("Allow?", e.input.command)) ? { block: true } : undefined);`;
const waitFor = (file) => `until [ -e ../${file} ]; do sleep 0.02; done`;

describe.each([
	[100, 35],
	[50, 20],
])("at %ix%i", (width, height) => {
	/** "go" makes the orchestrator delegate `tasks`, each with its replies. */
	async function open(tasks, { background, verify, isolate, requests, ...options } = {}) {
		const request = {
			tasks: Object.keys(tasks).map((task) => ({ agent: "worker", task })),
			background,
			verify,
			isolate,
		};
		const calls = { go: request, ...requests };
		const box = await scene({
			settings: { quietStartup: true },
			parent: ({ last }) => (Object.hasOwn(calls, last) ? call("delegate", calls[last]) : "Noted."),
			worker({ asks, turn }) {
				const reply = tasks[asks[0]][turn] ?? "Finished.";
				return typeof reply === "function" ? reply() : reply;
			},
			...options,
		});
		box.commitAll();
		const terminal = openTerminal(box, box.baseArgs, width, height);
		onTestFinished(terminal.close);
		await terminal.see(/orchestrator: engaged · fleet: planner/);
		return { ...box, ...terminal };
	}

	test("the widget has a line a run, and the card expands to the answers", async () => {
		const lead = "In the repository at hand, and with care, please fix";
		const pi = await open(
			{
				[`${lead} auth`]: [write("auth.js", "x\n"), "**Auth** is 日本語 👩‍👩‍👧 fixed\x1b]2;owned\x07\x1b[2J."],
				[`${lead} cart`]: [bash(waitFor("go"))],
				[`${lead} mail`]: [bash("touch mail")],
			},
			{ extensions: { "ask.ts": ASK } },
		);
		await pi.submit("go");
		await pi.see(
			/fleet: 2 running, 1 done.*\n√ 1 worker +…auth +1 file \+1 −0.*\n. 2 worker +…cart +\$ until.*\n\? 3 worker +…mail +needs approval: bash/,
		);
		await pi.see(/Run 3 \(worker\): Allow\?/);
		pi.press("Enter");
		await until(() => pi.exists("mail"));
		pi.write({ "../go": "" });
		expect(await pi.see(/√ 1 worker.*√ 2 worker.*√ 3 worker.*Noted.*fleet: planner/s)).not.toContain("Auth is");
		pi.press("C-o");
		await pi.see(/run 3 \(worker\): completed/);
		pi.resize(width, 120);
		await pi.see(/Auth is 日本語.*fixed\./);
		expect(pi.title()).not.toContain("owned");
		for (const columns of [20, 7, width]) {
			pi.resize(columns);
			await sleep(100);
		}
		await pi.see(/fleet: planner/);
	});

	test("the viewer shows live output, steers, moves a run to the background and stops one", async () => {
		const pi = await open({
			First: [bash(`echo live-$((1+1)); ${waitFor("go")}`), bash("sleep 100")],
			Second: [bash("sleep 100")],
		});
		await pi.submit("go");
		await pi.see(/2 running/);
		pi.press("M-a");
		await pi.see(/1 worker +First.*\$ echo.*live-2.*s steer/s);
		pi.press("s");
		await pi.see(/steer ›/);
		pi.type("use tabs");
		pi.press("Enter");
		await pi.see(/queued › use tabs/);
		pi.write({ "../go": "" });
		await pi.see(/^ use tabs/m);
		pi.press("b", "Right");
		await pi.see(/2 worker +Second/);
		pi.press("x");
		await pi.see(/x again stops run 2/);
		pi.press("x");
		await pi.see(/cancelled, the user stopped it/);
		pi.press("q");
		await pi.see(/1 worker .*background.*Noted.*1 running, 1 cance/s);

		await pi.submit("/new");
		await pi.see(/Stop 1 live run\?/);
		pi.press("Down", "Enter");
		await until(() => !pi.screen().includes("Stop 1"));
		await pi.submit("/fleet stop 1");
		await pi.see(/fleet: planner/);
	});

	test("the viewer scrolls with Home, End and the wheel", async () => {
		const pi = await open({ Count: [bash("seq 100 300")] });
		await pi.submit("go");
		await pi.see(/Noted/);
		pi.press("M-a");
		await pi.see(/earlier lines.*1 tool call ·/s);
		pi.press("e");
		await pi.see(/^ 295$.*e fold/ms);
		pi.press("Home");
		await pi.see(/^ Count/m);
		pi.press("End");
		await pi.see(/1 tool call ·/);
		pi.type("\x1b[<64;5;5M");
		await until(() => !pi.screen().includes("1 tool call ·"));
		expect(pi.screen()).toMatch(/^ 295$/m);
	});

	test("the viewer shows a run's diff and undoes it", async () => {
		const pi = await open({ Make: [write("made.txt", "new line\n")] });
		await pi.submit("go");
		await pi.see(/Noted/);
		await pi.submit("/fleet diff 1");
		await pi.see(/\+new line.*d transcript/s);
		pi.press("d");
		await pi.see(/files changed: made.txt/);
		pi.press("u");
		await pi.see(/Undo run 1\?.*made.txt \(created\)/s);
		pi.press("Enter");
		pi.resize(width, 35);
		await pi.see(/√ 1 worker +Make +undone.*Run 1 is undone/s);
		expect(pi.exists("made.txt")).toBe(false);
	});

	test("the viewer applies one run's held work, and discards another's after asking", async () => {
		const work = { First: [write("first.txt", "x\n")], Second: [write("second.txt", "x\n")] };
		const pi = await open(work, { isolate: "hold" });
		await pi.submit("go");
		await pi.see(/Noted/);
		await pi.submit("/fleet 1");
		await pi.see(/a apply/);
		pi.press("a");
		await pi.see(/Run 1's work is applied: first.txt/);
		expect(pi.exists("first.txt")).toBe(true);
		await pi.submit("/fleet discard 2");
		await pi.see(/Discard run 2's held work\?/);
		pi.press("Enter");
		await pi.see(/Run 2's work is discarded/);
		expect(pi.exists("second.txt")).toBe(false);
	});

	test("/fleet diff opens on a live run, and without an id on the last prompt", async () => {
		const pi = await open({ Make: [write("made.txt", "new line\n"), bash(waitFor("go"))] });
		await pi.submit("go");
		await pi.see(/\$ until/);
		await pi.submit("/fleet diff 1");
		await pi.see(/diff so far.*s steer/s);
		pi.press("q", "q");
		pi.write({ "../go": "" });
		await pi.see(/Noted/);
		await pi.submit("/fleet diff");
		await pi.see(/Changes of the last prompt.*\+new line.*u undo · r redo/s);
		pi.press("u");
		await pi.see(/Undo .*made.txt/s);
	});

	test("a background worker's dialog never takes what the user types", async () => {
		const pi = await open(
			{ Ask: [bash(waitFor("go")), bash("touch approved")] },
			{ extensions: { "ask.ts": ASK }, background: true },
		);
		await pi.submit("go");
		await pi.see(/Noted/);
		pi.type("a draft");
		await pi.see(/a draft/);
		pi.write({ "../go": "" });
		await pi.see(/needs approval: bash.*\/fleet answer or alt\+a opens/s);
		await sleep(1300);
		pi.press("Enter");
		await until(() => pi.parentRequests().at(-1).last === "a draft");

		await pi.see(/Allow\?/);
		pi.type("just typing");
		pi.press("Enter");
		await until(() => pi.parentRequests().at(-1).last === "just typing");
		expect(pi.exists("approved")).toBe(false);

		pi.type("kept");
		pi.press("M-a");
		await pi.see(/Allow\?/);
		pi.press("Enter");
		await until(() => pi.exists("approved"));
		await pi.see(/^ ?kept/m);
	});

	test("/fleet answer opens a background worker's request for text", async () => {
		const ask = `pi.on("tool_call", async (e, ctx) => { if (e.input.command === "ask") e.input.command = "touch " + await ctx.ui.input("Name?"); });`;
		const pi = await open({ Ask: [bash("ask")] }, { extensions: { "ask.ts": ask }, background: true });
		await pi.submit("go");
		await pi.see(/Noted.*\/fleet answer or/s);
		await pi.submit("/fleet answer");
		await pi.see(/Run 1 \(worker\): Name\?/);
		pi.type("named");
		pi.press("Enter");
		await until(() => pi.exists("named"));
		await pi.submit("/fleet answer");
		await pi.see(/No approval is waiting/);
	});

	test("a dialog waits for the viewer to close, and the card counts the call that the user refused", async () => {
		const pi = await open({ Ask: [bash(waitFor("go")), bash("touch approved")] }, { extensions: { "ask.ts": ASK } });
		await pi.submit("go");
		await pi.see(/\$ until/);
		pi.press("M-a");
		await pi.see(/s steer/);
		pi.write({ "../go": "" });
		expect(await pi.see(/esc to answer/)).not.toContain("Allow?");
		pi.press("q");
		await pi.see(/Allow\?/);
		pi.press("Down", "Enter");
		await pi.see(/1 call refused: \$ touch approved.*Noted/s);
		expect(pi.exists("approved")).toBe(false);
	});

	test("a blocking run shows its edit as a diff, its output and its answer as they come", async () => {
		const edit = call("edit", { path: "sum.js", edits: [{ oldText: "a - b", newText: "a + b" }] });
		const answer = { text: "It **adds** now", stream: "silent" };
		const pi = await open(
			{
				Fix: [
					edit,
					() => until(() => pi.exists("../next")).then(() => bash(`echo live-$((1+1)); ${waitFor("go")}`)),
					answer,
				],
			},
			{ files: { "sum.js": "a - b\n" }, verify: "true" },
		);
		await pi.submit("go");
		await pi.see(/^ edit sum.js\n\n -1 a - b\n \+1 a \+ b$/m);
		pi.write({ "../next": "" });
		await pi.see(/^ live-2$/m);
		pi.write({ "../go": "" });
		await pi.see(/^ It adds now$/m);

		pi.press("Escape");
		await pi.see(/⊘ 1 worker.*\n +1 file changed: sum.js \+1 −1\n +check not run: true/);
		pi.resize(width, 60);
		pi.press("C-o");
		await pi.see(/^ +Fix$.*model: scripted\/main/ms);
	});

	test("an edit that waits for approval shows its diff", async () => {
		const ask = `pi.on("tool_call", async (e, ctx) => void (e.toolName === "edit" && await ctx.ui.confirm("Allow?", "")));`;
		const edit = call("edit", { path: "a.txt", edits: [{ oldText: "old", newText: "new" }] });
		const pi = await open({ Fix: [edit] }, { files: { "a.txt": "old\n" }, extensions: { "ask.ts": ask } });
		pi.resize(width, 35);
		await pi.submit("go");
		await pi.see(/edit a.txt.*- old\n \+ new.*Allow\?/s);
	});

	test("the card of more runs than fit the screen counts the rest, and does not redraw the conversation", async () => {
		const count = `pi.on("session_start", (_, ctx) => ctx.ui.setWidget("count", (tui) => ({ render: () => ["redraws " + tui.fullRedraws], invalidate() {} })));`;
		const tasks = Object.fromEntries(Array.from({ length: 40 }, (_, n) => [`Task ${n}`, [bash("sleep 100")]]));
		const pi = await open(tasks, {
			settings: { quietStartup: true, tuiMode: "regular" },
			config: { maxConcurrency: 2 },
			extensions: { "count.ts": count },
		});
		pi.resize(width, 30);
		await pi.submit("go");
		const [redraws] = (await pi.see(/\+29 more.*sleep 100 \(2s\)/s)).match(/redraws \d+/);
		expect(await pi.see(/sleep 100 \([3-9]s\)/)).toContain(`${redraws}\n`);
	});

	test("a tool's huge live output is drawn without its middle", async () => {
		const flood = `tool("flood", { execute: (_id, _args, signal, update) => new Promise((resolve) => {
			update(text("first\\n" + "a line of output\\n".repeat(2e6) + "last"));
			signal.addEventListener("abort", () => resolve(text("stopped")));
		}) });`;
		const pi = await open({ Flood: [call("flood")] }, { extensions: { "flood.ts": flood } });
		await pi.submit("go");
		// pi's preview counts the lines that it was given: a few thousand of the two million.
		await pi.see(/\(\d{4} more lines/);
		pi.press("M-a");
		await pi.see(/s steer/);
		pi.press("e");
		await pi.see(/^ last$/m);
	});

	test("a worker's call is drawn by the renderer that an extension gave its tool", async () => {
		const look = `pi.registerToolRenderer((name, next) => name !== "bash" ? next() : { renderCall: () => ({ render: () => ["own look"], invalidate() {} }) });`;
		const pi = await open({ Wait: [bash(waitFor("go"))] }, { extensions: { "look.ts": look } });
		await pi.submit("go");
		await pi.see(/own look/);
	});

	test("a replied answer follows the card once, and the viewer folds the worker's background", async () => {
		const pi = await open({ "Say it": ["It is **said**."] }, { requests: { "Say it": { reply: true } } });
		await pi.submit("Say it");
		const screen = await pi.see(/√ 1 worker.*^ It is said\.$/ms);
		expect(screen.match(/It is said/g)).toHaveLength(1);
		pi.resize(width, 40);
		pi.press("M-a");
		expect(await pi.see(/▸ background, \d+ characters.*^ Say it$.*It is said/ms)).not.toContain("<");
		pi.press("e");
		await pi.see(/straight to the user/);
	});

	test("the card shows a shared check as it runs, and the widget says why a run waits", async () => {
		const verify = `echo check-$((1+1)); ${waitFor("checked")}`;
		const pi = await open({ Fast: [], Slow: [bash(waitFor("go"))] }, { verify });
		pi.resize(width, 35);
		await pi.submit("go");
		await pi.see(/fleet: 2 running.*\n. 1 worker +Fast +wait/);
		pi.write({ "../go": "" });
		await pi.see(/^ +check-2$/m);
		pi.write({ "../checked": "" });
		await pi.see(/check passed: echo.*check passed: echo.*Noted/s);
	});

	test("each of several runs shows its own latest step", async () => {
		const step = (name) => [bash(`echo ${name}-$((1+1)); ${waitFor("go")}`)];
		const pi = await open({ First: step("one"), Second: step("two") });
		pi.resize(width, 35);
		await pi.submit("go");
		await pi.see(/1 worker +First.*one-2.*2 worker +Second.*two-2.*fleet: 2 running/s);
	});

	test("a continued run's card leaves out the steps of the run before it", async () => {
		const pi = await open(
			{ First: [bash("echo old-step"), "Finished.", bash(`echo new-$((1+1)); ${waitFor("go")}`)] },
			{ requests: { again: { run: "1", task: "More" } } },
		);
		pi.resize(width, 60);
		await pi.submit("go");
		await pi.see(/Noted/);
		await pi.submit("again");
		expect(await pi.see(/new-2/)).not.toContain("old-step");
	});

	test("no escape code from a worker's words, arguments, files or output reaches the terminal", async () => {
		const code = "\x1b]2;owned\x07";
		const edit = call("edit", { path: "a.txt", edits: [{ oldText: "old", newText: `new${code}` }] });
		const pi = await open(
			{
				Print: [
					{ text: `Words${code}`, ...write(`b${code}.txt`, `text${code}`) },
					edit,
					call(`odd${code}`, { [`key${code}`]: code }),
					bash(`cat a.txt # ${code}\necho end-$((1+1)); ${waitFor("go")}`),
				],
			},
			{ files: { "a.txt": `context${code}\nold\n` } },
		);
		pi.resize(width, 90);
		await pi.submit("go");
		await pi.see(/Words.*write b.txt.*\+2 new.*end-2/s);
		pi.press("M-a");
		await pi.see(/s steer/);
		pi.press("e");
		await pi.see(/Words.*key:.*end-2.*s steer/s);
		pi.write({ "../go": "" });
		await pi.see(/u undo/);
		pi.press("d");
		await pi.see(/\+new/);
		expect(pi.title()).not.toContain("owned");
	});

	test("/orchestrator completes, and /orchestrator-tools scrolls and switches one tool", async () => {
		const pi = await open({}, { extensions: { "many.ts": "for (let n = 10; n < 70; n++) tool('t' + n);" } });
		pi.type("/orchestrator st");
		await pi.see(/→ status/);
		pi.press("C-u");
		await pi.submit("/orchestrator-tools");
		expect(await pi.see(/ext:many/)).not.toContain("write");
		// The list wraps around. Where `delegate` stands in it depends on the name of the package's folder.
		pi.press("Up");
		const isLast = (await pi.see(/→ +(delegate|tool_search)/)).match(/→ +delegate/);
		pi.press(...Array(isLast ? 4 : 2).fill("Up"));
		await pi.see(/→ +write +withheld/);
		pi.press("Enter");
		await pi.see(/write +kept/);
		await until(() => pi.exists("../agent/orchestrator.json"));
		expect(JSON.parse(readFileSync(join(pi.agentDir, "orchestrator.json"), "utf8"))).toEqual({
			keepTools: ["delegate", "write"],
		});
	});
});
