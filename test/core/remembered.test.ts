import { expect, test, vi } from "vitest";
import { remembered } from "../../src/core/remembered.ts";

test("each value's result is derived once, and an equal value has its own", () => {
	const derive = vi.fn(({ size }) => ({ double: size * 2 }));
	const doubled = remembered(derive);
	const value = { size: 2 };
	expect(doubled(value)).toEqual({ double: 4 });
	expect(doubled(value)).toBe(doubled(value));
	expect(doubled({ size: 2 })).not.toBe(doubled(value));
	expect(derive).toHaveBeenCalledTimes(2);
});
