import { setImmediate as nextTurn } from "node:timers/promises";

const SLICE_MS = 8;
let latest: Promise<void> = Promise.resolve();

/** Gives each caller a turn of the event loop to itself. Starting a process blocks, and several in a row stall the TUI. */
export function ownTurn(): Promise<void> {
	latest = latest.then(() => nextTurn());
	return latest;
}

/** Workers that start together run the same code, which is quicker than one by one. Many more would stall the TUI. */
const WORKERS_PER_TURN = 8;
let workersThisTurn = 0;
let pause: Promise<void> | undefined;

export async function turnForWorker(): Promise<void> {
	while (workersThisTurn >= WORKERS_PER_TURN) await nextTurn();
	workersThisTurn++;
	if (workersThisTurn > 1) return;
	setImmediate(() => {
		workersThisTurn = 0;
	});
}

/** Lets timers and input in between two stages of the workers that start together. A lone worker does not wait. */
export async function pauseBetweenStages(): Promise<void> {
	if (workersThisTurn <= 1) return;
	// They share one pause, to go on together. Its first wait still ends in the turn that is under way.
	pause ??= nextTurn()
		.then(() => nextTurn())
		.finally(() => {
			pause = undefined;
		});
	await pause;
}

/** Works through many files, one at a time, and lets the event loop turn every few milliseconds. */
export async function inSlices<Item>(items: Iterable<Item>, action: (item: Item) => unknown): Promise<void> {
	let sliceStart = performance.now();
	for (const item of items) {
		await action(item);
		if (performance.now() - sliceStart < SLICE_MS) continue;
		await nextTurn();
		sliceStart = performance.now();
	}
}

/** Runs jobs one after another. A job that fails does not hold up the next. */
export type Queue = <Result>(job: () => Promise<Result>) => Promise<Result>;

export function createQueue(): Queue {
	let last: Promise<unknown> = Promise.resolve();
	return (job) => {
		const result = last.then(job);
		last = result.catch(() => {});
		return result;
	};
}
