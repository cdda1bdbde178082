import { WORKING_BYTES } from "./retention.ts";

/** The working folder that this process has, if any, and how many jobs are using it. */
export interface WorkingUse {
	readonly folder?: string;
	readonly users: number;
}

export type WorkingEvent =
	| { readonly type: "used"; readonly folder: string }
	/** `hasFailed`: git has failed on one of its snapshots, so it is better to begin again. */
	| { readonly type: "released"; readonly hasFailed: boolean; readonly bytes: number }
	| { readonly type: "ended" };

export const UNUSED: WorkingUse = { users: 0 };

/** A folder that the state no longer names is to be removed. That never happens while it is in use. */
export function reduceWorkingUse(state: WorkingUse, event: WorkingEvent): WorkingUse {
	switch (event.type) {
		case "used":
			return { folder: event.folder, users: state.users + 1 };
		case "released": {
			const users = state.users - 1;
			const isSpent = event.hasFailed || event.bytes > WORKING_BYTES;
			return users === 0 && isSpent ? UNUSED : { ...state, users };
		}
		case "ended":
			return state.users === 0 ? UNUSED : state;
	}
}
