import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { PI_CLI } from "./sandbox.ts";

/** Polls until `probe` gives something truthy, and returns that. */
export async function until(probe, timeoutMs = 20_000) {
	for (const deadline = Date.now() + timeoutMs; Date.now() < deadline; await sleep(10)) {
		const value = await probe();
		if (value) return value;
	}
	throw new Error(`Timed out waiting for ${probe}`);
}

/** The real pi CLI in RPC mode. `onDialog(request)` answers dialogs, e.g. with `{confirmed: true}`. */
export function startRpc({ cwd, env, wrapper = [] }, args = [], { onDialog, nodeArgs = [], record = true } = {}) {
	const [program, ...rest] = [...wrapper, process.execPath, ...nodeArgs, PI_CLI, "--mode", "rpc", ...args];
	const child = spawn(program, rest, { cwd, env });
	const exited = once(child, "close");
	const events = [];
	const listeners = new Set();
	const write = (message) => child.stdin.write(`${JSON.stringify(message)}\n`);
	let stderr = "";
	let partial = "";
	let sent = 0;
	child.stdin.on("error", () => {});
	child.stderr.on("data", (data) => {
		stderr += data;
	});
	child.stdout.setEncoding("utf8").on("data", (data) => {
		const lines = data.split("\n");
		lines[0] = partial + lines[0];
		partial = lines.pop();
		for (const event of lines.map((line) => JSON.parse(line))) {
			if (record) events.push(event);
			for (const listener of [...listeners]) listener(event);
		}
	});
	listeners.add(async (event) => {
		if (!onDialog || !["confirm", "select", "input"].includes(event.method)) return;
		write({ type: "extension_ui_response", id: event.id, ...(await onDialog(event)) });
	});

	const next = (matches) =>
		new Promise((resolve, reject) => {
			const listener = (event) => matches(event) && listeners.delete(listener) && resolve(event);
			listeners.add(listener);
			exited.then(() => reject(new Error(`pi exited: ${stderr}`)));
		});
	const send = async (type, fields = {}) => {
		const id = `request-${sent++}`;
		const answered = next((event) => event.type === "response" && event.id === id);
		write({ id, type, ...fields });
		const response = await answered;
		if (!response.success) throw new Error(response.error);
		return response.data;
	};
	const notices = (from = 0) => events.slice(from).flatMap((event) => (event.method === "notify" ? event.message : []));
	return {
		child,
		exited,
		events,
		listeners,
		next,
		send,
		notices,
		stderr: () => stderr,
		widget: () => events.findLast((event) => event.widgetKey === "orchestrator")?.widgetLines ?? [],
		/** Sends a prompt and waits for the agent to settle. */
		prompt: (message) => Promise.all([next((event) => event.type === "agent_settled"), send("prompt", { message })]),
		/** Runs a slash command and returns what it printed. */
		command: async (message) => {
			const from = events.length;
			await send("prompt", { message });
			return notices(from).join("\n");
		},
		stop: async () => {
			child.stdin.end();
			const timer = setTimeout(() => child.kill("SIGKILL"), 15_000);
			const [code] = await exited;
			clearTimeout(timer);
			return code;
		},
	};
}
