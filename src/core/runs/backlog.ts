import { type Step, unchanged } from "../step.ts";
import { notSavedNotice } from "./records.ts";

const RETRY_MS = 100;

/** What has yet to be written to the conversation, in order. */
export interface Backlog<Write> {
	readonly writes: readonly Write[];
	/** The user is told once each time that the writing falls behind. */
	readonly hasWarned: boolean;
}

export type BacklogEvent<Write> =
	| { readonly type: "added"; readonly write: Write }
	| { readonly type: "written" | "waited" }
	| { readonly type: "failed"; readonly effect: BacklogEffect<Write>["type"]; readonly error: string };

export type BacklogEffect<Write> =
	| { readonly type: "write"; readonly write: Write }
	| { readonly type: "warn"; readonly text: string }
	| { readonly type: "wait"; readonly ms: number };

type BacklogStep<Write> = Step<Backlog<Write>, BacklogEffect<Write>>;

export const NO_BACKLOG: Backlog<never> = { writes: [], hasWarned: false };

function writeFirst<Write>(state: Backlog<Write>): BacklogStep<Write> {
	const [write] = state.writes;
	return write === undefined ? unchanged(NO_BACKLOG) : { state, effects: [{ type: "write", write }] };
}

export function reduceBacklog<Write>(backlog: Backlog<Write>, event: BacklogEvent<Write>): BacklogStep<Write> {
	switch (event.type) {
		case "added": {
			const state = { ...backlog, writes: [...backlog.writes, event.write] };
			return backlog.writes.length === 0 ? writeFirst(state) : unchanged(state);
		}
		case "written":
			return writeFirst({ ...backlog, writes: backlog.writes.slice(1) });
		case "waited":
			return writeFirst(backlog);
		case "failed": {
			if (event.effect !== "write") return unchanged(backlog);
			const warning = backlog.hasWarned ? [] : [{ type: "warn", text: notSavedNotice(event.error) } as const];
			return { state: { ...backlog, hasWarned: true }, effects: [...warning, { type: "wait", ms: RETRY_MS }] };
		}
	}
}
