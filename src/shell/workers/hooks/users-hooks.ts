import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type {
	ContextEventResult,
	Extension,
	ExtensionContext,
	ExtensionEvent,
	TurnEndEvent,
	TurnEndEventResult,
} from "@earendil-works/pi-coding-agent";
import { isMainOnly } from "../../../core/config/main-only.ts";
import { droppedTasks, holdsTask, outlineOf } from "../../../core/workers/hooks/keep-task.ts";
import type { OwnedExtension } from "../../pi/extensions.ts";
import { extensionsOf, isBuiltin } from "../../pi/extensions.ts";
import type { Hook } from "../../pi/workers/shared-hooks.ts";
import { sharedHooksOf } from "../../pi/workers/shared-hooks.ts";
import type { RunScope, Services } from "../run-scope.ts";
import { judgeElsewhere } from "./guards-elsewhere.ts";
import { type Caller, serve } from "./serving.ts";

type ContextEvent = Extract<ExtensionEvent, { type: "context" | "context_with_system" }>;

/** The context for events that no session sends. */
export interface LentContext {
	readonly own: ExtensionContext;
	readonly replacedFor: (extension: string) => Partial<ExtensionContext>;
}

/** A hook may redact a worker's task, and cannot remove it. */
async function keepingTask(hook: Hook, event: ContextEvent, ctx: ExtensionContext): Promise<ContextEventResult> {
	async function through(messages: AgentMessage[]): Promise<AgentMessage[]> {
		const result = (await hook({ ...event, messages }, ctx)) as ContextEventResult | undefined;
		return result?.messages ?? messages;
	}
	const before = [...event.messages];
	const outlines = before.map(outlineOf);
	const after = [...(await through(event.messages))];
	for (const { from, to } of droppedTasks(outlines, after.map(outlineOf))) {
		// The hook that dropped the task may also be one that redacts, so it is shown the task on its own.
		const alone = before.filter(({ role }, index) => role === "system" || index === from);
		const redacted = (await through(alone)).find((message) => holdsTask(outlineOf(message)));
		after.splice(to, 0, ...(redacted ? [redacted] : before.slice(from, from + 1)));
	}
	return { messages: after };
}

/** Of what a hook may do at the end of a turn, only its edits to earlier messages are for the run. */
async function onlyEdits(hook: Hook, event: TurnEndEvent, ctx: ExtensionContext): Promise<TurnEndEventResult> {
	const result = (await hook(event, ctx)) as TurnEndEventResult | undefined;
	return { entries: (result?.entries ?? event.entries).filter(({ type }) => type === "context_edit") };
}

async function callHook(scope: RunScope, hook: Hook, event: ExtensionEvent, ctx: ExtensionContext): Promise<unknown> {
	if (event.type === "context" || event.type === "context_with_system") return keepingTask(hook, event, ctx);
	if (event.type === "tool_call" && scope.places.isElsewhere) return judgeElsewhere(scope.places, hook, event, ctx);
	return event.type === "turn_end" ? onlyEdits(hook, event, ctx) : hook(event, ctx);
}

function callOf(event: ExtensionEvent): Caller["call"] {
	if (!("toolName" in event)) return undefined;
	return { tool: event.toolName, args: Reflect.get(event, "input") ?? Reflect.get(event, "args") };
}

/** The extensions whose hooks serve workers. */
export function sharedExtensions({ parent, gate }: Services): OwnedExtension[] {
	const { config } = gate.situation();
	return extensionsOf(parent).filter(({ owner }) => !isMainOnly(config, owner));
}

/** The user's live hooks, in the run's scope. */
export function usersHooks(scope: RunScope, lent?: LentContext): Extension[] {
	return sharedExtensions(scope).map((shared) => {
		const extension = shared.owner[0] ?? shared.extension.path;
		const caller = { extension, isBuiltin: isBuiltin(shared), replaced: lent?.replacedFor(extension) };
		return sharedHooksOf(
			shared.extension,
			(hook) => (event, own) =>
				serve(scope, lent?.own ?? own, { ...caller, call: callOf(event) }, (ctx) => callHook(scope, hook, event, ctx)),
		);
	});
}
