import { createDelegator, defaultConfig } from "../../../src/index.ts";

/** Lets every promise that can settle do so. */
export const settled = () => new Promise(setImmediate);
export const never = () => new Promise(() => {});
export const untilAborted = (signal) =>
	new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));

/** A clock whose time passes only when a test says so. */
export function fakeClock() {
	const timers = new Set();
	let now = 0;
	return {
		timers,
		now: () => now,
		after(ms, action) {
			const timer = { at: now + ms, action };
			timers.add(timer);
			return () => timers.delete(timer);
		},
		async pass(ms) {
			const end = now + ms;
			for (await settled(); ; await settled()) {
				const [next] = [...timers].filter(({ at }) => at <= end).sort((a, b) => a.at - b.at);
				if (!next) break;
				timers.delete(next);
				now = next.at;
				next.action();
			}
			now = end;
		},
	};
}

export const TOOLS = ["shell", "read_file", "write_file"].map((name) => ({ name, enabled: true, builtin: true }));
export const WORKER = { name: "worker", description: "Works.", prompt: "Work." };

/**
 * A harness that is not pi. A worker answers when the test calls its `answer`, unless `worker` gives it other methods.
 * `workers` holds each started worker's job and what it was sent, by run id.
 */
export function fakeHost({ config = {}, fleet = [WORKER], situation = {}, worker = () => ({}), ...more } = {}) {
	const clock = fakeClock();
	const workers = {};
	const delivered = [];
	function startWorker(job) {
		const own = { job, prompts: [], answer: undefined };
		workers[job.run.id] = own;
		const prompt = ({ text }) => {
			own.prompts.push(text);
			const answered = new Promise((resolve) => {
				own.answer = (answer) => {
					resolve({ text: answer });
					return settled();
				};
			});
			return Promise.race([answered, untilAborted(job.signal)]);
		};
		return { prompt, ...worker(job) };
	}
	const delegator = createDelegator({
		situation: () => ({ fleet, config: { ...defaultConfig, ...config }, tools: TOOLS, ...situation }),
		startWorker,
		clock,
		deliver: ({ text }, wake) => delivered.push({ text, wake }),
		...more,
	});
	return { ...delegator, clock, workers, delivered };
}
