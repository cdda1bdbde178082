/** pi loads this module afresh for each session and on /reload, so what must outlive that hangs on the process. */
export function processWide<Value>(name: string, make: () => Value): Value {
	const shared = globalThis as Record<symbol, Value | undefined>;
	const key = Symbol.for(`pi-orchestrator.${name}`);
	shared[key] ??= make();
	return shared[key];
}
