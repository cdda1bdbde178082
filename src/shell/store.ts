import type { Step } from "../core/engagement.ts";

export interface Store<State, Event> {
	state: State;
	readonly dispatch: (event: Event) => void;
}

/** Runs a reducer. An event that an effect causes waits until the effects before it are done. */
export function createStore<State, Event, Effect>(
	initial: State,
	reduce: (state: State, event: Event) => Step<State, Effect>,
	perform: (effect: Effect) => void,
): Store<State, Event> {
	const mailbox: Event[] = [];
	const store: Store<State, Event> = {
		state: initial,
		dispatch(event) {
			if (mailbox.push(event) > 1) return;
			try {
				for (const next of mailbox) {
					const step = reduce(store.state, next);
					store.state = step.state;
					for (const effect of step.effects) perform(effect);
				}
			} finally {
				mailbox.length = 0;
			}
		},
	};
	return store;
}

/** Derives something from a state, again only when the state is a new one. */
export function lastResult<State, Result>(derive: (state: State) => Result): (state: State) => Result {
	let last: { state: State; result: Result } | undefined;
	return (state) => {
		if (!last || last.state !== state) last = { state, result: derive(state) };
		return last.result;
	};
}
