import type { ExtensionContext, ToolDefinition } from "@earendil-works/pi-coding-agent";
import { STOPPED_BY_MODEL } from "../core/commands.ts";
import { delegateDeclaration } from "../core/declaration.ts";
import { describeFleet } from "../core/policy.ts";
import { activeTools, gate, inForce, NO_SESSION } from "../core/projection.ts";
import { statusForModel } from "../core/reports.ts";
import { planRequest, withoutPlaceholders } from "../core/request.ts";
import { type Result, refused, steered } from "../core/result.ts";
import { DELEGATE, namesOf } from "../core/tool.ts";
import { describeDelegation } from "../core/tool-calls.ts";
import { resultCard } from "./card.ts";
import type { Orchestrator } from "./orchestrator.ts";
import { drawing, screenOf } from "./screen.ts";

function delegate(
	{ engagement, runs }: Orchestrator,
	args: unknown,
	signal: AbortSignal | undefined,
): Result | Promise<Result> {
	const { situation, problems, models } = engagement.checkup();
	const plan = planRequest(args, { ...situation, problems, models, runs: runs.state() });
	switch (plan.type) {
		case "refuse":
			return refused(plan.reason);
		case "status":
			return statusForModel(situation, runs.state(), plan.ids, plan.search);
		case "steer":
			runs.send({ type: "progressed", id: plan.run.id, progress: { type: "steered", text: plan.text } });
			return steered(plan.run);
		case "submit":
			return runs.call((call) => runs.send({ ...plan, type: "submitted", call }), signal);
		case "wait":
		case "cancel":
			return runs.call((call) => {
				runs.send({ type: "awaited", call, ids: plan.ids });
				if (plan.type === "cancel") runs.send({ type: "cancelled", ids: plan.ids, reason: STOPPED_BY_MODEL });
			}, signal);
	}
}

/** `current` is undefined until the session has started. */
export const delegateTool = (
	current: () => Orchestrator | undefined,
	ensure: (ctx: ExtensionContext) => Orchestrator | undefined,
): ToolDefinition => ({
	...delegateDeclaration,
	name: DELEGATE,
	label: "Delegate",
	// Any other exposure lets codemode hide it, and lets scripts call it.
	exposure: "model-only",
	prepareArguments: (args) => withoutPlaceholders(args) ?? {},
	prepareLoadout({ declared }) {
		const situation = current()?.engagement.preview(namesOf(declared));
		if (!situation) return undefined;
		const { fleet, config, tools } = situation;
		if (!inForce(situation))
			return {
				descriptions: { [DELEGATE]: `${delegateDeclaration.description}\n${describeFleet(fleet, config, tools)}` },
			};
		const active = new Set(namesOf(activeTools(situation)));
		return { hiddenDeclarations: namesOf(declared).filter((name) => !active.has(name)) };
	},
	directCallError(name) {
		const projection = current()?.engagement.projection();
		return projection && gate(projection, name);
	},
	async execute(_id, args, signal, _onUpdate, ctx) {
		const orchestrator = ensure(ctx);
		const { text, isError, details } = orchestrator ? await delegate(orchestrator, args, signal) : refused(NO_SESSION);
		return { content: [{ type: "text", text }], isError, details };
	},
	renderCall: (args, theme) =>
		drawing((width) => [
			`${theme.fg("toolTitle", theme.bold(DELEGATE))} ${screenOf(width).truncate(describeDelegation(args), Math.max(0, width - 9))}`,
		]),
	renderResult: (result, { expanded }, theme) => resultCard(result, expanded, theme, () => current()?.runs.state()),
});
