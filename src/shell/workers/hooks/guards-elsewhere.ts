import type { ExtensionContext, ToolCallEvent, ToolCallEventResult } from "@earendil-works/pi-coding-agent";
import { stringArgument } from "../../../core/tools/call-facts.ts";
import type { Places } from "../../../core/workers/calls/places.ts";
import { overriding } from "../../overriding.ts";
import { aroundDialogs } from "../../pi/ui/dialog-methods.ts";
import type { Hook } from "../../pi/workers/shared-hooks.ts";

type Verdict = ToolCallEventResult | undefined;

/**
 * One guard looks at how a command begins, and another at the folders that it names. So each must pass the command
 * both with the `cd` that leads to the run's folder and without. The user gets a question only once.
 */
async function judgeBothWays(
	hook: Hook,
	event: ToolCallEvent,
	ctx: ExtensionContext,
	entering: string,
	command: string,
): Promise<Verdict> {
	const answers = new Map<string, unknown>();
	const keyOf = (question: unknown[]): string => question.join("\n").replaceAll(entering, "");
	const recording = aroundDialogs(ctx.ui, (question, open) => {
		answers.set(keyOf(question), open());
		return answers.get(keyOf(question));
	});
	const repeating = aroundDialogs(ctx.ui, (question, open) => {
		const answer = answers.get(keyOf(question));
		answers.delete(keyOf(question));
		return answer ?? open();
	});
	const bare = { ...event.input, command: command.slice(entering.length) };
	const first = (await hook(event, overriding(ctx, { ui: recording }))) as Verdict;
	if (first?.block) return first;
	const second = (await hook(
		{ ...event, input: bare } as ToolCallEvent,
		overriding(ctx, { ui: repeating }),
	)) as Verdict;
	const wasRewritten = stringArgument(event.input, "command") !== command;
	if (!wasRewritten) Object.assign(event.input, bare, { command: entering + bare.command });
	return second ?? first;
}

/** Has a `tool_call` hook judge the call of a run that works in another folder or in a copy. */
export async function judgeElsewhere(
	places: Places,
	hook: Hook,
	event: ToolCallEvent,
	ctx: ExtensionContext,
): Promise<Verdict> {
	const entering = places.entering(event.toolName);
	const command = stringArgument(event.input, "command");
	const verdict =
		entering !== "" && command?.startsWith(entering)
			? await judgeBothWays(hook, event, ctx, entering, command)
			: ((await hook(event, ctx)) as Verdict);
	return verdict?.reason ? { ...verdict, reason: places.forWorker(verdict.reason) } : verdict;
}
