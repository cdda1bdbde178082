import { type Command, elapsed, type FileChange, NO_CHANGES, type Run, type Sample } from "./run.ts";
import { byteLength, clip, count, formatCost, formatDuration, inert, listOf, oneLine, plain } from "./text.ts";

const RECEIPT_BYTES = 580;

export const formatLines = ([added, removed]: readonly [number, number]): string => `+${added} −${removed}`;

/** A name with anything unusual in it is quoted, so that it cannot pass for more of the receipt. */
export const formatPath = (path: string, bytes = 300): string =>
	/^[\p{L}\p{M}\p{N}_./@-]+$/u.test(path) ? clip(path, bytes) : plain(JSON.stringify(clip(path, bytes)));

export const formatChange = ({ path, kind, lines }: FileChange, bytes?: number): string =>
	[formatPath(path, bytes), kind === "modified" ? [] : `(${kind})`, lines ? formatLines(lines) : []].flat().join(" ");

const formatCommand = ({ command, exitCode }: Command, bytes: number): string =>
	`${JSON.stringify(oneLine(command, bytes))} ${exitCode === undefined ? "did not finish" : `exit ${exitCode}`}`;

export const headline = (run: Run, bytes = 300): string =>
	`run ${run.id} (${oneLine(run.agent, bytes)}${run.continues ? `, continuing run ${run.continues}` : ""}): ${run.status}${run.reason ? `, ${oneLine(run.reason, bytes)}` : ""}`;

/** The facts, with at most `most` items in a list and `bytes` in an item. */
function factsOf(run: Run, most: number, bytes: number): string[] {
	const { edited, commanded, unattributed, caveat } = run.changes ?? NO_CHANGES;
	const list = <Item>(
		label: string,
		{ items, total }: Sample<Item>,
		format: (item: Item, bytes: number) => string,
		separator?: string,
	): string[] => {
		const shown = items.slice(Math.max(0, items.length - most)).map((item) => format(item, bytes));
		return total > 0 ? [`${label}: ${shown.length > 0 ? listOf(shown, total, separator) : total}`] : [];
	};
	const files = [
		...list("files changed", edited, formatChange),
		...list("files changed while its commands ran", commanded, formatChange),
		...list("files changed at the same time, author unknown", unattributed, formatChange),
	];
	const calls = run.toolCalls === 0 ? "no tool calls" : count(run.toolCalls, "tool call");
	return [
		headline(run, bytes * 3),
		...(files.length > 0 || caveat ? files : ["no files changed"]),
		...(caveat ? [oneLine(caveat, bytes * 3)] : []),
		...(run.undone ? ["the user has undone its changes"] : []),
		...(run.verify ? [`verify: ${run.checkPassed ? "passed" : run.checks > 0 ? "not passed" : "not run"}`] : []),
		...list("last commands", run.commands, formatCommand, "; "),
		...list("blocked calls", run.blocked, (reason) => oneLine(reason, bytes + 40), "; "),
		...(run.notes ?? []).map((note) => oneLine(note, bytes * 3)),
		`${calls} · ${formatDuration(elapsed(run))} · ${formatCost(run.cost)}`,
	];
}

/** What the harness recorded of a run, in as much detail as fits. */
export function receiptOf(run: Run): string {
	const levels = [
		[8, 100],
		[4, 80],
		[3, 60],
		[2, 60],
		[1, 60],
		[1, 30],
		[0, 40],
		[0, 12],
	] as const;
	let text = "";
	for (const [most, bytes] of levels) {
		text = inert(factsOf(run, most, bytes).join("\n"));
		if (byteLength(text) <= RECEIPT_BYTES) break;
	}
	return text;
}
