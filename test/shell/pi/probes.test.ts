import { expect, test } from "vitest";
import { PRIVATE_PARTS } from "../../../src/core/pi/private-parts.ts";
import { PI_VERSION } from "../../support/sandbox.ts";
import { bash, scene } from "../../support/scene.ts";

/** An extension that runs `code` on pi's session just before ours starts. */
const breaking = (code) => `pi.on("session_start", () => {
	const { prototype } = sdk.AgentSession;
	const original = prototype.getActiveToolNames;
	let session;
	prototype.getActiveToolNames = function () { session = this; return []; };
	pi.getActiveTools();
	prototype.getActiveToolNames = original;
	const runner = session.extensionRunner;
	const hide = (object, name) => {
		const method = object[name];
		object[name] = undefined;
		setImmediate(() => { object[name] = method; });
	};
	${code}
});`;

// What pi itself needs is hidden only while the probes run, as if pi had given it another name.
const BREAKS = {
	session: "session.getActiveToolNames = original;",
	agentFolder: "delete session.resourceLoader.agentDir;",
	toolChanges: `Object.defineProperty(session, "state", { value: { ...session.state } });`,
	pathRules: `const { startsWith } = String.prototype;
		String.prototype.startsWith = function (start, at) { return start !== "~/" && startsWith.call(this, start, at); };
		setImmediate(() => { String.prototype.startsWith = startsWith; });`,
	dialogs: `const ui = runner.uiContext;
		Object.defineProperty(runner, "uiContext", { get: () => ({ ...ui }) });`,
	// An RPC client that passes for the TUI gives no handle on a terminal.
	focus: `runner.mode = "tui"; setImmediate(() => { runner.mode = "rpc"; });`,
	sharedHooks: `const loaded = session.resourceLoader.getExtensions();
		session.resourceLoader.getExtensions = () => ({ ...loaded, extensions: [] });`,
	hookEvents: `hide(sdk.ExtensionRunner.prototype, "emitToolResult");`,
	requests: "session.agent.transformContext = undefined;",
	turns: "session.agent.finishTurn = undefined;",
	cacheWarmer: `hide(session, "_cacheWarmer");`,
	unseenEntries: `hide(session.sessionManager, "appendContextEdit");`,
	gateways: `hide(session.resourceLoader.getExtensions().runtime, "appendEntry");`,
	toolRenderers: `hide(runner, "resolveToolRenderers");`,
	promptHooks: `hide(runner, "emitBeforeAgentStart");`,
	promptPreparation: "delete session._promptPreflightCount;",
	subagents: `hide(runner, "emitUserBash");`,
};

const partsThat = (protect) =>
	Object.entries(PRIVATE_PARTS).flatMap(([part, { protects, job }]) => (protects === protect ? [[part, job]] : []));

const brokenPi = (part) => scene({ extensions: { "breaker.ts": breaking(BREAKS[part]) } });

test("each private part has a way to be broken here", () => {
	expect(Object.keys(BREAKS).sort()).toEqual(Object.keys(PRIVATE_PARTS).sort());
});

test("every probe passes in this pi", async () => {
	const pi = (await scene()).start();
	expect(await pi.command("/orchestrator doctor")).toContain("Nothing needs fixing.");
});

test.each(partsThat(true))("without %s the gate stands down, and nothing is delegated", async (part, job) => {
	const box = await brokenPi(part);
	const pi = box.start();
	expect(await pi.offered()).toContain("bash");
	expect(pi.notices()).toEqual([expect.stringContaining(`stands down: with pi ${PI_VERSION} it cannot ${job}.`)]);
	expect((await pi.work(bash("touch made"))).isError).toBe(true);
	expect(box.workerRequests()).toEqual([]);
});

test("the label does not say engaged once the gate has stood down", async () => {
	const pi = (await brokenPi("pathRules")).start();
	await pi.prompt("hello");
	expect(pi.widget()[0]).toContain("orchestrator: auto");
});

test.each(partsThat(false))("without %s delegation works, and the doctor says what is lost", async (part, job) => {
	const pi = (await brokenPi(part)).start();
	expect((await pi.work(bash("echo ran"))).text).toContain("saw: ran");
	expect(pi.notices()).toEqual([]);
	expect(await pi.command("/orchestrator doctor")).toContain(`With pi ${PI_VERSION}, pi-orchestrator cannot ${job}.`);
});

test("without gateways a worker has its other tools, and never the orchestrator's gateway", async () => {
	const extensions = { "breaker.ts": breaking(BREAKS.gateways) };
	const box = await scene({ extensions, args: ["--tools", "delegate,read,codemode"] });
	await box.start().work("done");
	const [{ tools }] = box.workerRequests();
	expect(tools).toContain("read");
	expect(tools).not.toContain("codemode");
});

const RUNNER = "sdk.ExtensionRunner.prototype";
const AGENT = "session.agent.constructor.prototype";

// Here every name is still in place, and only what it does has changed.
test.each([
	[
		"hookEvents",
		"a block is ignored",
		`const { emitToolCall } = ${RUNNER}; ${RUNNER}.emitToolCall = async function (e) { await emitToolCall.call(this, e); };`,
	],
	["hookEvents", "a redacted message is not handed back", `${RUNNER}.emitMessageEnd = async () => {};`],
	["hookEvents", "the context hooks run elsewhere", `${RUNNER}.emitContext = async (messages) => messages;`],
	[
		"sharedHooks",
		"a context no longer asks its runner",
		`const { createContext } = ${RUNNER};
		${RUNNER}.createContext = function () { return Object.assign(createContext.call(this), { abort() {} }); };`,
	],
	[
		"requests",
		"a request is redacted at a later point",
		"session.agent.transformContext = async (messages) => messages;",
	],
	[
		"turns",
		"a loop reads its stream function later",
		`const { prompt } = ${AGENT}; ${AGENT}.prompt = async function (...args) { await 0; return prompt.apply(this, args); };`,
	],
	[
		"turns",
		"a loop no longer says that a turn has ended",
		`const { createLoopConfig } = ${AGENT};
		${AGENT}.createLoopConfig = function (options) { return { ...createLoopConfig.call(this, options), finishTurn: undefined }; };`,
	],
	["turns", "a steer goes to another queue", `${AGENT}.steer = () => {};`],
	["cacheWarmer", "a refresh is priced from elsewhere", "session._cacheWarmer.evaluate = () => ({});"],
	["unseenEntries", "an edit hides nothing", "sdk.SessionManager.prototype.appendContextEdit = () => {};"],
])("the probe of %s notices that %s", async (part, _, code) => {
	const pi = (await scene({ extensions: { "breaker.ts": breaking(code) } })).start();
	expect(await pi.command("/orchestrator doctor")).toContain(`cannot ${PRIVATE_PARTS[part].job}.`);
});

test("an error while starting leaves plain pi, and a notice with the cause", async () => {
	const code = `const { getAllTools } = session;
		session.getAllTools = () => { session.getAllTools = getAllTools; throw new Error("moved"); };`;
	const pi = (await scene({ extensions: { "breaker.ts": breaking(code) } })).start();
	expect(await pi.offered()).toContain("bash");
	expect(pi.notices()).toEqual([`Orchestrator stands down: with pi ${PI_VERSION} it could not start (moved).`]);
});
