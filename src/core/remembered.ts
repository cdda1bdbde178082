/** Derives something from a value that never changes, once for as long as that value lives. */
export function remembered<Value extends object, Result>(derive: (value: Value) => Result): (value: Value) => Result {
	const results = new WeakMap<Value, Result>();
	return (value) => {
		const result = results.get(value) ?? derive(value);
		results.set(value, result);
		return result;
	};
}
