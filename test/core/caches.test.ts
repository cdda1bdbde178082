import { expect, test, vi } from "vitest";
import { lastResult, once, remembered } from "../../src/core/caches.ts";

test("each value's result is derived once, and an equal value has its own", () => {
	const derive = vi.fn(({ size }) => ({ double: size * 2 }));
	const doubled = remembered(derive);
	const value = { size: 2 };
	expect(doubled(value)).toEqual({ double: 4 });
	expect(doubled(value)).toBe(doubled(value));
	expect(doubled({ size: 2 })).not.toBe(doubled(value));
	expect(derive).toHaveBeenCalledTimes(2);
});

test("a derived value is made again only for a new state", () => {
	const derive = lastResult((state) => ({ ...state }));
	const state = {};
	const first = derive(state);
	expect(derive(state)).toBe(first);
	expect(derive({})).not.toBe(first);
});

test("a value is made when it is first asked for, and not again even if it is undefined", () => {
	const make = vi.fn();
	const value = once(make);
	expect(make).not.toHaveBeenCalled();
	expect([value(), value()]).toEqual([undefined, undefined]);
	expect(make).toHaveBeenCalledTimes(1);
});
