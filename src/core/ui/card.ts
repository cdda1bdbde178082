import * as t from "io-ts/lib/index.js";
import { formatChange } from "../changes/receipt-lines.ts";
import type { Changes } from "../changes/summary.ts";
import { describeDelegation } from "../delegate/declaration.ts";
import { receiptOf } from "../delegate/receipt.ts";
import { type Content, textOf } from "../pi/messages.ts";
import { deliveredIds } from "../runs/records.ts";
import type { Run } from "../runs/run.ts";
import type { Runs } from "../runs/state.ts";
import { count, listOf, oneLine } from "../text.ts";
import { DELEGATE } from "../tools/tool.ts";
import type { Line, Screen, Wrap } from "./line.ts";
import { runRows } from "./rows.ts";
import { BLOCK_SIZE, recordedBlocks, type TextBlock } from "./transcript/blocks.ts";
import { type TextLook, textLook } from "./transcript/looks.ts";
import { shownText } from "./transcript/shown-text.ts";

const NAMED_FILES = 4;
/** The rows of a result without runs, such as a refusal, that show until it is expanded. */
const PREVIEW_ROWS = 8;

const Listed = t.type({ runs: t.array(t.type({ id: t.string, agent: t.string })) });

/** The runs that the details of a result, or of a partial one, list. */
export const listedRuns = (details: unknown): readonly { id: string; agent: string }[] =>
	Listed.is(details) ? details.runs : [];

/** A line for each run of a result that it does not deliver, because the user moved it to the background. */
export function backgroundRows(details: unknown): Line[] {
	const delivered = new Set(deliveredIds(details));
	const moved = listedRuns(details).filter(({ id }) => !delivered.has(id));
	return moved.map(({ id, agent }) => ({ text: oneLine(`▸ ${id} ${agent} moved to the background`), tone: "dim" }));
}

function changeLines({ edited, commanded, unattributed, commits }: Changes): string[] {
	const named = [...edited.items, ...commanded.items].slice(0, NAMED_FILES).map((change) => formatChange(change, 80));
	const total = edited.total + commanded.total;
	const lines: string[] = [];
	if (total > 0) lines.push(`${count(total, "file")} changed: ${listOf(named, total)}`);
	if (unattributed.total > 0) lines.push(`${count(unattributed.total, "file")} changed, author unknown`);
	if (commits?.total) {
		const subjects = commits.items.map(({ hash, subject }) => `${hash.slice(0, 7)} ${subject}`.trim());
		lines.push(`committed ${listOf(subjects, commits.total)}`);
	}
	return lines;
}

function checkLine({ verify, checkPassed, checks }: Run): Line {
	if (checkPassed) return { text: `check passed: ${verify}`, tone: "success" };
	return checks > 0
		? { text: `check failed: ${verify}`, tone: "error" }
		: { text: `check not run: ${verify}`, tone: "warning" };
}

/** What goes under the row of an ended run, however it ended: its files, refused calls, check and held work. */
export function outcomeLines(run: Run): Line[] {
	const { id, changes, blocked, verify } = run;
	const lines = (changes ? changeLines(changes) : []).map((text): Line => ({ text, tone: "dim" }));
	if (blocked.total > 0) {
		lines.push({ text: `${count(blocked.total, "call")} refused: ${blocked.items.join("; ")}`, tone: "warning" });
	}
	if (verify) lines.push(checkLine(run));
	if (changes?.held) lines.push({ text: `held: /fleet apply ${id} or /fleet discard ${id}`, tone: "warning" });
	return lines.map(({ text, tone }) => ({ text: `  ${oneLine(text, 600)}`, tone }));
}

/** What an expanded card adds for an ended run. */
export function detailBlocks(run: Run): TextBlock[] {
	const model = [run.model ?? "unknown", run.thinking && `thinking ${run.thinking}`].filter(Boolean).join(", ");
	return [...recordedBlocks(run), { type: "note", text: `model: ${model}\n${receiptOf(run)}`, tone: "dim" }];
}

/** A result from top to bottom: what each run did, and when expanded its task, answer, model and receipt too. */
export function resultParts(runs: readonly Run[], state: Runs, screen: Screen, expanded: boolean): (Line | TextLook)[] {
	const rows = runRows(runs, state, screen, { now: 0 });
	return runs.flatMap((run, index): (Line | TextLook)[] => {
		const outcome = outcomeLines(run).map((line) => ({ ...line, text: screen.truncate(line.text, screen.width) }));
		const summary = [...rows.slice(index, index + 1), ...outcome];
		if (!expanded) return summary;
		return [...summary, ...detailBlocks(run).map((block) => textLook(block, expanded)), { text: "", tone: "text" }];
	});
}

/** A result that has no runs shows its own text. */
export function textRows(content: Content, expanded: boolean, width: number, wrap: Wrap): readonly string[] {
	const rows = wrap(shownText(textOf(content), BLOCK_SIZE), width);
	return expanded ? rows : rows.slice(0, PREVIEW_ROWS);
}

/** A card's runs as they are now. It is `shown` itself unless one has changed, as it does when it is undone or applied. */
export function runsToShow(
	ids: readonly string[],
	ended: ReadonlyMap<string, Run>,
	shown: readonly Run[],
): readonly Run[] {
	const found = ids.flatMap((id) => ended.get(id) ?? []);
	const isSame = found.length === shown.length && found.every((run, index) => run === shown[index]);
	return isSame ? shown : found;
}

/** What follows the tool's name in a card's heading. */
export const callSummary = (args: unknown, { width, truncate }: Screen): string =>
	truncate(describeDelegation(args), Math.max(0, width - DELEGATE.length - 1));

/** The theme's name for the colour behind a card. */
export function cardColour(call: { isPartial: boolean; isError: boolean }): `tool${"Pending" | "Error" | "Success"}Bg` {
	if (call.isPartial) return "toolPendingBg";
	return call.isError ? "toolErrorBg" : "toolSuccessBg";
}
