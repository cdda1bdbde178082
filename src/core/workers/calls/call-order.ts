import { VERIFY_CALL } from "../../runs/live/progress.ts";
import { onlyReads, roleOf } from "../../tools/roles.ts";
import type { Tool } from "../../tools/tool.ts";

/** A call that the host has announced and not yet ended. A model may give several calls one id. */
export interface OpenCall {
	/** Counts the run's calls, and so tells those with one id apart. */
	readonly number: number;
	readonly id: string;
	readonly name: string;
	readonly args: unknown;
	/** Another tool made it, or it is the run's check. */
	readonly isNested: boolean;
	readonly isCheck: boolean;
	readonly onlyReads: boolean;
	readonly stage: "announced" | "judged" | "executing" | "returned";
	/** It was admitted, and reached the real tool. */
	readonly hasRun: boolean;
}

/** A run's open calls, in the order in which they were announced. */
export interface OpenCalls {
	readonly open: readonly OpenCall[];
	readonly announced: number;
}

export type CallEvent =
	| {
			readonly type: "announced";
			readonly id: string;
			readonly name: string;
			readonly args: unknown;
			/** Absent for a tool that the run does not have. */
			readonly tool?: Tool;
			/** The id of the call that made it. */
			readonly parent?: string;
	  }
	| { readonly type: "judged"; readonly id: string }
	| { readonly type: "executing" | "admitted" | "returned" | "ended"; readonly number: number };

export const NO_OPEN_CALLS: OpenCalls = { open: [], announced: 0 };

const hasBegun = ({ stage }: OpenCall): boolean => stage === "executing" || stage === "returned";

/** A gateway changes nothing itself, but the calls that it makes may. */
export const isRead = (tool: Tool | undefined): boolean =>
	tool !== undefined && onlyReads(tool) && roleOf(tool) !== "gateway";

/** The call that the host now starts. It starts them in the order in which it announced them. */
export const startingCall = (open: readonly OpenCall[], id: string): OpenCall | undefined =>
	open.find((call) => call.id === id && !hasBegun(call));

/** The call that the host now ends: one that has returned, or else the one that it has just announced and refused. */
export function endingCall(open: readonly OpenCall[], id: string, name: string): OpenCall | undefined {
	const alike = open.filter((call) => call.id === id && call.name === name);
	return alike.find(({ stage }) => stage === "returned") ?? alike.findLast((call) => !hasBegun(call));
}

/**
 * The earlier calls that must finish before this one starts. Reads may run together, and all else keeps its order. A
 * tool orders its own calls, which could not wait for that tool anyway.
 */
export function callsToAwait(open: readonly OpenCall[], next: OpenCall): OpenCall[] {
	if (next.isNested) return [];
	return open.filter((call) => hasBegun(call) && !call.isNested && !(call.onlyReads && next.onlyReads));
}

/** The id under which a call is reported. A check has the same one in every round. */
export const reportedId = (id: string, parent: string | undefined): string => (parent === VERIFY_CALL ? parent : id);

export function reduceOpenCalls(calls: OpenCalls, event: CallEvent): OpenCalls {
	const changing = (number: number | undefined, change: Partial<OpenCall>): OpenCalls => ({
		...calls,
		open: calls.open.map((call) => (call.number === number ? { ...call, ...change } : call)),
	});
	switch (event.type) {
		case "announced": {
			const { id, name, args, tool, parent } = event;
			const number = calls.announced + 1;
			const kind = { isNested: parent !== undefined, isCheck: parent === VERIFY_CALL, onlyReads: isRead(tool) };
			const call: OpenCall = { number, id, name, args, ...kind, stage: "announced", hasRun: false };
			return { open: [...calls.open, call], announced: number };
		}
		case "judged":
			return changing(calls.open.findLast(({ id }) => id === event.id)?.number, { stage: "judged" });
		case "executing":
		case "returned":
			return changing(event.number, { stage: event.type });
		case "admitted":
			return changing(event.number, { hasRun: true });
		case "ended":
			return { ...calls, open: calls.open.filter(({ number }) => number !== event.number) };
	}
}
