import { expect, test } from "vitest";
import { createStore } from "../../../src/shell/store.ts";
import { settled } from "./fake-host.ts";

/** The state is the events so far, and an event's effects are its words. */
function logging(perform = () => {}) {
	const store = createStore([], (state, event) => ({ state: [...state, event], effects: event.split(" ") }));
	const performed = [];
	const connect = () =>
		store.connect({
			perform(effect) {
				performed.push(effect);
				return perform(effect, store);
			},
			failed: (effect, error) => `${effect}:${error}`,
		});
	return { ...store, connect, performed };
}

test("events wait until the store is connected", () => {
	const store = logging();
	store.dispatch("a");
	expect(store.state()).toEqual([]);
	store.connect();
	expect(store.performed).toEqual(["a"]);
});

test("an event that an effect causes waits for the effects before it", () => {
	const store = logging((effect, { dispatch }) => effect === "a" && dispatch("c"));
	store.connect();
	store.dispatch("a b");
	expect(store.performed).toEqual(["a", "b", "c"]);
});

test("an effect that throws or rejects comes back as an event, and drops no other", async () => {
	const store = logging((effect) => {
		if (effect === "throws") throw new Error("now");
		return effect === "rejects" ? Promise.reject(new Error("later")) : undefined;
	});
	store.connect();
	store.dispatch("rejects throws fine");
	await settled();
	expect(store.performed).toEqual(["rejects", "throws", "fine", "throws:now", "rejects:later"]);
});

test("a listener gets the state and the one before it, until it unsubscribes", () => {
	const store = logging();
	const seen = [];
	const unsubscribe = store.subscribe((...states) => seen.push(states));
	store.connect();
	store.dispatch("a");
	unsubscribe();
	store.dispatch("b");
	expect(seen).toEqual([[["a"], []]]);
});

test("a store goes on after its reducer has thrown", () => {
	const store = logging();
	store.connect();
	expect(() => store.dispatch(1)).toThrow(TypeError);
	store.dispatch("a");
	expect(store.state()).toEqual(["a"]);
});
