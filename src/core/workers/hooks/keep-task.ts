import { TASK_TAG } from "../../handoff/frames.ts";
import { type Content, textOf } from "../../pi/messages.ts";

/** What matters here of a message in a worker's request. */
export interface Outline {
	readonly role: string;
	readonly timestamp?: number;
	/** For a user's message, its text. */
	readonly text: string;
}

export function outlineOf(message: Omit<Outline, "text"> & { readonly content?: Content }): Outline {
	const { role, timestamp, content } = message;
	return { role, timestamp, text: role === "user" ? textOf(content) : "" };
}

export const holdsTask = ({ role, text }: Outline): boolean => role === "user" && text.includes(TASK_TAG);

/** A task belongs before the first step that the worker took after it. */
function placeOf(task: Outline, messages: readonly Outline[]): number {
	const isLaterStep = ({ role, timestamp = 0 }: Outline): boolean =>
		(role === "assistant" || role === "toolResult") && timestamp >= (task.timestamp ?? 0);
	const place = messages.findIndex(isLaterStep);
	return place === -1 ? messages.length : place;
}

/**
 * The messages with the worker's tasks that a hook has dropped, as indexes into `before`, each with the index in
 * `after` at which it belongs. They come last first, so that they can be put back in this order.
 */
export function droppedTasks(before: readonly Outline[], after: readonly Outline[]): { from: number; to: number }[] {
	const left = after.filter(holdsTask);
	if (left.length >= before.filter(holdsTask).length) return [];
	const isKept = (task: Outline): boolean =>
		left.some(({ timestamp, text }) => timestamp === task.timestamp || text === task.text);
	const dropped = [...before.entries()].filter(([, message]) => holdsTask(message) && !isKept(message));
	return dropped.map(([from, task]) => ({ from, to: placeOf(task, after) })).reverse();
}
