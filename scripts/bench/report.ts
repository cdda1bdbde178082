import { markdownTable } from "../markdown-table.ts";
import { BARE, OURS } from "./contenders.ts";

export function median(values) {
	const sorted = values.toSorted((a, b) => a - b);
	return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** Half the width of the median's 95% confidence interval, from order statistics. */
function margin(values) {
	const sorted = values.toSorted((a, b) => a - b);
	const outside = Math.max(0, Math.round(sorted.length / 2 - 0.98 * Math.sqrt(sorted.length)) - 1);
	return (sorted.at(-1 - outside) - sorted[outside]) / 2;
}

const format = (value, digits = 0) =>
	Number.isNaN(value) ? "n/a" : value.toLocaleString("en-US", { maximumFractionDigits: digits });
const verdict = (met) => (met ? "met" : "MISSED");

const atMost = (limit) => (ours) => `at most ${format(limit)}: ${verdict(ours <= limit)}`;

const betterBy = (factor, rival) => (ours, peers) => {
	const [best] = Object.keys(peers).sort((a, b) => peers[a] - peers[b]);
	const name = rival ?? best;
	if (Number.isNaN(ours + peers[name])) return `${factor}x less than ${rival ?? "the best peer"}: not measured`;
	// A difference from the baseline can come out at or below zero.
	const ratio = peers[name] / Math.max(ours, 0);
	return `${format(ratio, 2)}x less than ${name}, needs ${factor}x: ${verdict(ratio >= factor)}`;
};

const ROWS = [
	{ key: "start", label: "Added to pi's start, ms", targets: [atMost(30), betterBy(5, "tintinweb")], noisy: true },
	{ key: "one", label: "One task, warm, ms", targets: [betterBy(2)], digits: 1 },
	{ key: "eight", label: "Eight tasks, ms", targets: [betterBy(2)] },
	{ key: "memory", label: "Peak memory above pi, eight tasks, MB", targets: [betterBy(1.4)] },
	{ key: "ownBytes", label: "Own bytes in every parent request", targets: [atMost(2280)] },
	{ key: "workerBytes", label: "Bytes in a worker's first request", targets: [] },
];

/** A Markdown table of `samples[contender][row]`. */
export function table(samples) {
	const names = Object.keys(samples);
	const lines = ROWS.map(({ key, label, targets, noisy, digits }) => {
		const medians = Object.fromEntries(names.map((name) => [name, median(samples[name][key])]));
		const { [OURS]: ours, [BARE]: _, ...peers } = medians;
		const spread = (name) => (noisy ? ` ±${format(margin(samples[name][key]))}` : "");
		const verdicts = ours === undefined ? [] : targets.map((target) => target(ours, peers));
		return [label, ...names.map((name) => format(medians[name], digits) + spread(name)), verdicts.join("; ")];
	});
	return markdownTable([["", ...names, "Target"], ...lines]);
}
