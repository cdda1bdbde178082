import { generateText, isStepCount, jsonSchema, type LanguageModel, type Tool, type ToolSet, tool } from "ai";
import {
	delegateDeclaration,
	describeFleet,
	formatResult,
	type Models,
	noRuns,
	type Progress,
	planRequest,
	project,
	type Run,
	type RunsEffect,
	type RunsEvent,
	reduceRuns,
	type Situation,
	workerTools,
} from "pi-orchestrator";

const MODELS: Models = { parent: { model: "default" }, find: () => "This harness has one model." };

/** Gives a function that declares `delegate` for the current situation. Every call blocks until its runs end. */
export function createDelegate(model: LanguageModel, situation: () => Situation, toolbox: () => ToolSet): () => Tool {
	let runs = noRuns(situation().config.maxConcurrency);
	const replies = new Map<string, (text: string) => void>();

	function send(event: RunsEvent): void {
		const step = reduceRuns(runs, event);
		runs = step.state;
		// As microtasks the effects keep their order, and the events that they cause wait their turn.
		for (const effect of step.effects) queueMicrotask(() => perform(effect));
	}

	function perform(effect: RunsEffect): void {
		if (effect.type === "start") void work(effect.run);
		if (effect.type === "close") send({ type: "closed", id: effect.id, at: Date.now() });
		if (effect.type === "reply") replies.get(effect.call)?.(formatResult(effect).text);
		if (effect.type === "refuse") replies.get(effect.call)?.(effect.reason);
	}

	async function work({ id, agent: name, task, limits }: Run): Promise<void> {
		const report = (progress: Progress): void => send({ type: "progressed", id, progress, at: Date.now() });
		try {
			const { fleet, config, tools } = situation();
			const agent = fleet.find((candidate) => candidate.name === name);
			if (!agent) throw new Error(`the agent ${name} is gone`);
			const { text, finishReason } = await generateText({
				model,
				instructions: agent.prompt,
				prompt: task,
				tools: toolbox(),
				activeTools: workerTools(agent, config, tools).map((granted) => granted.name),
				stopWhen: isStepCount(limits.maxTurns),
				onStepEnd({ toolCalls, usage }) {
					report({ type: "spent", tokens: usage.totalTokens ?? 0, cost: 0 });
					for (const { toolCallId: call, toolName } of toolCalls) {
						report({ type: "toolStarted", call, detail: toolName });
						report({ type: "toolEnded", call });
					}
				},
			});
			if (finishReason !== "stop" && finishReason !== "length") throw new Error(`it ended on ${finishReason}`);
			report({ type: "answered", text, cause: finishReason === "length" ? "length" : undefined });
		} catch (error) {
			report({ type: "answered", text: "", cause: "error", detail: String(error) });
		}
	}

	async function execute(input: unknown): Promise<string> {
		const plan = planRequest(input, { ...situation(), runs, models: MODELS });
		if (plan.type === "refuse") return plan.reason;
		if (plan.type !== "submit" || plan.background || plan.tasks.some(({ continues }) => continues)) {
			return "This harness only starts new runs and waits for them. Leave out run, action and background.";
		}
		const call = crypto.randomUUID();
		return new Promise<string>((resolve) => {
			replies.set(call, resolve);
			send({ ...plan, type: "submitted", call, at: Date.now() });
		}).finally(() => replies.delete(call));
	}

	return () => {
		const { fleet, config, tools } = situation();
		// In auto there is no policy to describe the fleet.
		const agents = project(situation()).engaged ? "" : `\n${describeFleet(fleet, config, tools)}`;
		const { description, parameters } = delegateDeclaration;
		return tool({ description: description + agents, inputSchema: jsonSchema(parameters), execute });
	};
}
