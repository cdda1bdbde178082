import { resolve } from "node:path";
import type { AssistantMessage } from "@earendil-works/pi-ai";
import type { Theme } from "@earendil-works/pi-coding-agent";
import {
	AssistantMessageComponent,
	ToolExecutionComponent,
	UserMessageComponent,
} from "@earendil-works/pi-coding-agent";
import { type Component, Text } from "@earendil-works/pi-tui";
import { lastResult } from "../../core/caches.ts";
import type { LiveRun } from "../../core/runs/live/live-run.ts";
import type { Run } from "../../core/runs/run.ts";
import { type Block, type BlockList, blockList, isSameBlock } from "../../core/ui/transcript/blocks.ts";
import { type Detail, growsInto, type Look, lookOf, type TextLook } from "../../core/ui/transcript/looks.ts";
import {
	blocksRead,
	type Extent,
	isWorthReading,
	newReading,
	reduceReading,
} from "../../core/ui/transcript/reading.ts";
import { withoutMarks } from "../../core/ui/transcript/shown-text.ts";
import { attempt } from "../attempt.ts";
import type { Orchestrator } from "../orchestrator.ts";
import type { Parent } from "../pi/parent.ts";
import { renderersOf } from "../pi/ui/tool-renderers.ts";
import { timed } from "../runs/transcripts.ts";
import { createStateStore } from "../store.ts";
import type { Surface } from "./screen.ts";

function textComponent(look: TextLook, { session: { settingsManager } }: Parent, theme: Theme): Component {
	const padding = settingsManager.getOutputPad();
	if (look.type === "user") return new UserMessageComponent(look.text, undefined, padding);
	if (look.type === "note") return new Text(theme.fg(look.tone, look.text), padding, 0);
	const hidesThinking = settingsManager.getHideThinkingBlock();
	return new AssistantMessageComponent(look.message as AssistantMessage, hidesThinking, undefined, undefined, padding);
}

/** The rows of a text that is drawn once. */
export const drawText = (look: TextLook, parent: Parent, theme: Theme, width: number): string[] =>
	withoutMarks(textComponent(look, parent, theme).render(width));

interface Drawn {
	readonly block: Block;
	readonly component: Component;
	readonly unmarked: (rows: readonly string[]) => readonly string[];
}

/** One drawing of a run. */
interface Frame extends Detail {
	readonly run: Run;
	readonly live?: LiveRun;
	readonly width: number;
}

/** Follows a run's transcript and draws it with pi's components. */
export interface TranscriptView {
	readonly id: string;
	/** Gives `draw` the blocks' rows. Components that it does not ask for are dropped. */
	readonly withRows: <Result>(frame: Frame, draw: (list: BlockList) => Result) => Result;
	readonly forgetComponents: () => void;
}

export function createTranscriptView(
	{ parent, workers }: Orchestrator,
	{ tui, theme }: Surface,
	{ id, cwd: folder = "." }: Run,
	extent: Extent,
): TranscriptView {
	const cwd = resolve(parent.session.sessionManager.getCwd(), folder);
	const reading = createStateStore(newReading(extent), reduceReading);
	const drawn = new Map<number, Drawn>();

	function create(look: Look, expanded: boolean): Component {
		if (look.type !== "call") return textComponent(look, parent, theme);
		const options = { showImages: false, outputPad: parent.session.settingsManager.getOutputPad() };
		const renderers = attempt(() => renderersOf(parent, look.name, cwd)) ?? {};
		// It is never told that the arguments are complete, or `edit` would draw text read straight from the file.
		const component = new ToolExecutionComponent(look.name, look.id, look.args, options, renderers, tui, cwd);
		if (expanded) component.setExpanded(true);
		if (look.output) component.updateResult(look.output, look.isPartial);
		return component;
	}

	function update(component: Component, look: Look): Component {
		if (look.type === "reply") (component as AssistantMessageComponent).updateContent(look.message as AssistantMessage);
		if (look.type === "call" && component instanceof ToolExecutionComponent) {
			component.updateArgs(look.args);
			if (look.output) component.updateResult(look.output, look.isPartial);
		}
		return component;
	}

	/** A tool's renderer may keep a timer going until it sees a final result. */
	function forget(index: number): void {
		const { block, component } = drawn.get(index) ?? {};
		drawn.delete(index);
		if (block?.type !== "call" || block.isDone) return;
		(component as ToolExecutionComponent).updateResult({ content: [], isError: true });
	}

	function drawnAt(index: number, block: Block, detail: Detail): Drawn {
		const earlier = drawn.get(index);
		if (earlier && isSameBlock(earlier.block, block)) return earlier;
		const look = lookOf(block, detail);
		const canGrow = earlier && growsInto(earlier.block, block);
		if (!canGrow) forget(index);
		const component = canGrow ? update(earlier.component, look) : create(look, detail.expanded);
		const now = { block, component, unmarked: lastResult(withoutMarks) };
		drawn.set(index, now);
		return now;
	}

	function withRows<Result>(frame: Frame, draw: (list: BlockList) => Result): Result {
		const { run, live, width } = frame;
		if (isWorthReading(reading.state(), live)) {
			const entries = workers.transcripts.entriesOf(run) ?? [];
			reading.dispatch({ run, entries: entries.slice(reading.state().entriesRead).map(timed) });
		}
		const unused = new Set(drawn.keys());
		function rowsOf(block: Block, index: number): readonly string[] {
			unused.delete(index);
			const { component, unmarked } = drawnAt(index, block, frame);
			// Another extension's component may throw at a result that was cut to size.
			return unmarked(attempt(() => component.render(width)) ?? []);
		}
		const result = draw(blockList(blocksRead(reading.state(), run, live, workers.liveOf(id)), rowsOf));
		unused.forEach(forget);
		return result;
	}

	return { id, withRows, forgetComponents: () => [...drawn.keys()].forEach(forget) };
}
