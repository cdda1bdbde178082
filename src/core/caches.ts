interface Cache<Key, Value> {
	readonly get: (key: Key) => Value | undefined;
	readonly set: (key: Key, value: Value) => unknown;
}

/** The value under `key`, which is made the first time that it is asked for. */
export function cached<Key, Value>(cache: Cache<Key, Value>, key: Key, make: () => Value): Value {
	const value = cache.get(key) ?? make();
	cache.set(key, value);
	return value;
}

/** Derives something from a value that never changes, once for as long as that value lives. */
export function remembered<Value extends object, Result>(derive: (value: Value) => Result): (value: Value) => Result {
	const results = new WeakMap<Value, Result>();
	return (value) => cached(results, value, () => derive(value));
}

/** Derives something from a state, again only when the state is a new one. */
export function lastResult<State, Result>(derive: (state: State) => Result): (state: State) => Result {
	let last: { state: State; result: Result } | undefined;
	return (state) => {
		if (!last || last.state !== state) last = { state, result: derive(state) };
		return last.result;
	};
}

/** Makes a value the first time that it is asked for. */
export function once<Result>(make: () => Result): () => Result {
	let made: { readonly result: Result } | undefined;
	return () => {
		made ??= { result: make() };
		return made.result;
	};
}
