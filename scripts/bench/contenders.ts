import { join } from "node:path";
import { call } from "../../test/support/scripted-model.ts";

export const OURS = "ours";
/** No peer, but the floor for all. */
export const BARE = "bare";
export const EXTENSIONS = ["pi-web-access@0.48.0", "pi-mcp-adapter@2.36.0"];

const delegate = (tasks) => {
	const briefs = tasks.map((task) => ({ agent: "worker", task }));
	return call("delegate", briefs.length === 1 ? briefs[0] : { tasks: briefs });
};

// It refuses a second call in one reply, and its `parallel` workflow starts a process per task. A script whose
// children run in the foreground is about ten times faster. The options turn off its optional record keeping.
function subagent(tasks) {
	const options = { mission: false, artifacts: false, acceptance: false };
	const briefs = tasks.map((task) => ({ agent: "worker", task, async: false }));
	if (briefs.length === 1) return call("subagent", { ...briefs[0], options });
	const children = JSON.stringify(briefs.map((brief, index) => ({ key: `task-${index}`, ...brief })));
	const text = ["```js workflow", `return (await runs.all(${children})).map((run) => run.output);`, "```"].join("\n");
	return { text, ...call("subagent", { workflow: true, async: false, options }) };
}

/** `dispatch(tasks)` is the parent's reply: the fastest documented way to run them all at once and block. */
export const CONTENDERS = [
	{ name: OURS, dispatch: delegate, policy: /<orchestrator>.*<\/orchestrator>/s },
	{
		name: "tintinweb",
		spec: "@tintinweb/pi-subagents@0.19.0",
		dispatch: (tasks) =>
			tasks.map((prompt) =>
				call("Agent", { subagent_type: "general-purpose", description: "Read", prompt, run_in_background: false }),
			),
	},
	{
		name: "pi-subagents",
		spec: "pi-subagents@0.88.1",
		dispatch: subagent,
	},
	{
		name: "saifymatteo",
		spec: "@saifymatteo/pi-orchestrator@0.1.2",
		// Its `tasks` list runs only four at a time; separate calls all run at once.
		dispatch: (tasks) => tasks.map((task) => delegate([task])),
	},
	{ name: BARE, folder: join(import.meta.dirname, "bare-worker.ts"), dispatch: delegate },
];
