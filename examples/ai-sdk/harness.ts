import { generateText, isStepCount, jsonSchema, type LanguageModel, type ModelMessage, type ToolSet, tool } from "ai";
import {
	createDelegator,
	DELEGATE,
	delegateDeclaration,
	describeFleet,
	type EngagementEvent,
	gate,
	type Item,
	project,
	reduceEngagement,
	type Situation,
	systemClock,
} from "pi-orchestrator";
import { type Shell, workersOn } from "./worker.ts";

export interface Harness {
	readonly dispatch: (event: EngagementEvent) => void;
	readonly prompt: (text: string) => ReturnType<typeof generateText<ToolSet>>;
	readonly label: () => string;
}

/** The SDK takes the active tools anew for each request, so they are simply derived from the state. */
export function createHarness(initial: Situation, model: LanguageModel, tools: () => ToolSet, shell?: Shell): Harness {
	let state = initial;
	const arrived: string[] = [];
	const items: Item[] = [];
	const delegator = createDelegator({
		situation: () => state,
		startWorker: workersOn(model, tools, shell),
		clock: systemClock,
		deliver: ({ text }) => arrived.push(text),
		// Nothing can wake this orchestrator, so it takes its results at the end of a turn.
		presence: () => "busy",
		conversation: () => ({ items }),
	});

	function delegate(): ToolSet[string] {
		// In auto there is no policy to describe the fleet.
		const agents = project(state).engaged ? "" : `\n${describeFleet(state.fleet, state.config, state.tools)}`;
		return tool({
			description: delegateDeclaration.description + agents,
			inputSchema: jsonSchema(delegateDeclaration.parameters),
			async execute(input, { abortSignal }) {
				const { text, details } = await delegator.call(input, { signal: abortSignal });
				// A run that is continued is told only what follows its result.
				if (!details.listing) items.push({ kind: "result", runs: details.runs.map(({ id }) => id) });
				return text;
			},
		});
	}

	const refusal = (name: string): string | undefined => gate(project(state), name);
	const generate = (messages: ModelMessage[]): ReturnType<Harness["prompt"]> =>
		generateText<ToolSet>({
			model,
			messages,
			tools: { ...tools(), [DELEGATE]: delegate() },
			stopWhen: isStepCount(20),
			prepareStep: () => ({ activeTools: [...project(state).active], instructions: project(state).policy }),
			// The SDK refuses an inactive tool itself. This makes its refusal say how to delegate.
			repairToolCall: async ({ toolCall }) => {
				const reason = refusal(toolCall.toolName);
				if (reason) throw new Error(reason);
				return null;
			},
			// The user may engage while a reply is on its way.
			toolApproval: ({ toolCall }) => {
				const reason = refusal(toolCall.toolName);
				return reason ? { type: "denied", reason } : undefined;
			},
		});

	async function prompt(text: string): ReturnType<Harness["prompt"]> {
		items.push({ kind: "user", text });
		const messages: ModelMessage[] = [{ role: "user", content: text }];
		let result = await generate(messages);
		while (await delegator.endTurn({ isLast: true, hasScreen: false })) {
			messages.push(...result.responseMessages, { role: "user", content: arrived.splice(0).join("\n\n") });
			result = await generate(messages);
		}
		items.push({ kind: "answer", text: result.text });
		return result;
	}

	function dispatch(event: EngagementEvent): void {
		// A harness with a screen and a settings file would also carry out the `notify` and `save` effects.
		state = reduceEngagement(state, event).state;
	}
	return { dispatch, prompt, label: () => project(state).label };
}
