import { remembered } from "../caches.ts";
import { formatPath } from "../changes/receipt-lines.ts";
import { changedPaths, NO_CHANGES } from "../changes/summary.ts";
import type { Run } from "../runs/run.ts";
import { inert, listOf, oneLine, tail } from "../text.ts";
import { framedAnswer, quoted } from "./frames.ts";
import type { Passage } from "./passage.ts";
import { fitLatest, startOf } from "./passage.ts";

const RESULTS_BYTES = 4000;
const LISTED_RUNS = 30;
const LATEST_RUNS = 2;

/** A run in one line: what it was for, and what it left behind. Every later brief needs it again. */
const runLine = remembered((run: Run): string => {
	const changes = run.changes ?? NO_CHANGES;
	const files = changedPaths(changes).map((path) => formatPath(path, 80));
	const commits = changes.commits?.items.map(({ hash }) => hash) ?? [];
	const facts = [
		`run ${run.id} (${oneLine(run.agent, 40)}): ${run.status}`,
		JSON.stringify(oneLine(startOf(run.task, 80))),
		files.length > 0 && `changed ${listOf(files, changes.edited.total + changes.commanded.total)}`,
		commits.length > 0 && `committed ${commits.join(", ")}`,
		changes.held && "its work is held back",
		run.undone && "undone by the user",
	];
	return facts.filter(Boolean).join(" · ");
});

/** What a worker has left open usually comes last in its answer. */
const withEnding = (run: Run): string =>
	`${runLine(run)} · ended ${JSON.stringify(oneLine(tail(run.answer, 120), 400))}`;

/** The user has read such a reply and moved on. A step of a chain is also meant for the steps after it. */
function oldReplies(runs: readonly Run[]): Set<Run> {
	const followed = new Set(runs.map(({ after }) => after));
	return new Set(runs.slice(0, -LATEST_RUNS).filter(({ id, reply }) => reply && !followed.has(id)));
}

/** The latest results, and a line for each run. `known` are runs whose answers the brief holds elsewhere. */
export function pastRuns(runs: readonly Run[], known: readonly string[]): Passage {
	const withAnswer = runs.filter(({ id, answer }) => answer !== "" && !known.includes(id));
	const old = oldReplies(runs);
	const wanted = withAnswer.filter((run) => !old.has(run));
	const { kept, isShortened } = fitLatest(wanted, ({ answer }) => answer, RESULTS_BYTES, RESULTS_BYTES);
	const dropped = new Set(withAnswer);
	for (const { piece } of kept) dropped.delete(piece);
	// What a run left open has gone to its continuation.
	const continued = new Set(runs.map(({ continues }) => continues));
	const lineOf = (run: Run): string => (dropped.has(run) && !continued.has(run.id) ? withEnding(run) : runLine(run));
	const listed = runs.slice(-LISTED_RUNS).map(lineOf);
	const lines = runs.length > 0 ? [quoted("the record of runs", listed.join("\n"))] : [];
	const isCut = isShortened || dropped.size > 0 || runs.length > LISTED_RUNS;
	return {
		lines: [...lines, ...kept.map(({ piece, text }) => framedAnswer(piece.id, text))],
		cuts: isCut ? ["earlier runs' answers"] : [],
	};
}

export const wholeRun: (run: Run) => string = remembered(
	(run) => `${inert(runLine(run))}\n${framedAnswer(run.id, run.answer)}`,
);
