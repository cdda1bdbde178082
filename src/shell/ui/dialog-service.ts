import { AsyncLocalStorage } from "node:async_hooks";
import type { ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import { decodePrintableKey, isKeyRelease } from "@earendil-works/pi-tui";
import type { Run } from "../../core/runs/run.ts";
import {
	type DialogEffect,
	type DialogEvent,
	type DialogQueue,
	dialogTitle,
	isTypedOrPasted,
	NO_DIALOGS,
	reduceDialogs,
} from "../../core/ui/dialogs.ts";
import { attempt } from "../attempt.ts";
import type { Parent } from "../pi/parent.ts";
import { aroundDialogs, type DialogRequest, divertDialogs, interceptDialogs } from "../pi/ui/dialog-methods.ts";
import { terminalOf } from "../pi/ui/terminal.ts";
import { createStore, type Store } from "../store.ts";

/** A worker's call or request, during which a hook or the tool may open a dialog. */
export interface Asker {
	readonly signal: AbortSignal;
	/** Undefined once the call is over: a hook may start work that outlives it. */
	readonly run: () => Run | undefined;
	/** The dialogs that it was lent, which also serve a context that it has kept from another event. */
	readonly lentUi?: ExtensionUIContext;
	/** Runs `ask` with the call marked as waiting for the user. */
	readonly whileAsking: <Answer>(ask: () => Promise<Answer>) => Promise<Answer>;
}

export interface Dialogs extends Pick<Store<DialogQueue, DialogEvent, DialogEffect>, "state" | "subscribe"> {
	/** Any dialog that `call` opens joins the queue in the asker's name. */
	readonly during: <Result>(asker: Asker, call: () => Promise<Result>) => Promise<Result>;
	/** The real dialogs, for a lent UI to open. */
	readonly undiverted: () => ExtensionUIContext;
	/** Lets the dialog that is waiting open. */
	readonly summon: () => void;
}

/** How the queue's effects reach one dialog. */
interface Controls {
	readonly asker: Asker;
	readonly open: () => void;
	readonly hide: () => void;
	readonly dismiss: () => void;
}

const isText = (data: string): boolean => isTypedOrPasted(data) || decodePrintableKey(data) !== undefined;

/** Makes the dialogs that workers' calls open wait for each other and for the user's typing. Others pass untouched. */
export function createDialogs(parent: Parent): Dialogs {
	const { ctx } = parent;
	const store = createStore(NO_DIALOGS, reduceDialogs);
	const terminal = terminalOf(parent);
	const askers = new AsyncLocalStorage<Asker>();
	const controls = new Map<number, Controls>();
	let lastId = 0;
	let intercepted: ExtensionUIContext | undefined;
	let timer: NodeJS.Timeout | undefined;

	function observe(id: number): void {
		store.dispatch({
			type: "observed",
			keyboard: terminal && { editorFocused: terminal.isEditorFocused(), hasDraft: ctx.ui.getEditorText() !== "" },
			inBackground: controls.get(id)?.asker.run()?.background ?? false,
			at: Date.now(),
		});
	}

	function perform(effect: DialogEffect): Promise<void> | void {
		if (effect.type !== "observe") return controls.get(effect.id)?.[effect.type]();
		clearTimeout(timer);
		if (effect.afterMs === undefined) return observe(effect.id);
		return new Promise((resolve) => {
			timer = setTimeout(resolve, effect.afterMs);
		}).then(() => observe(effect.id));
	}

	async function enqueue<Answer>(asker: Asker, run: Run, request: DialogRequest<Answer>): Promise<Answer | undefined> {
		const cancelled = AbortSignal.any(request.signal ? [asker.signal, request.signal] : [asker.signal]);
		if (cancelled.aborted) return undefined;
		// An RPC client may know a dialog by its title.
		const title = terminal ? dialogTitle(run, request.title) : request.title;
		const answer = Promise.withResolvers<Answer | undefined>();
		const dismiss = (): void => answer.resolve(undefined);
		let hiding = new AbortController();

		async function show(): Promise<void> {
			hiding = new AbortController();
			const hidden = hiding.signal;
			// A dialog that this one opens in turn must not queue behind it.
			const given = await askers.exit(() => request.open(title, AbortSignal.any([cancelled, hidden])));
			if (!hidden.aborted) answer.resolve(given);
		}

		const id = ++lastId;
		controls.set(id, { asker, open: () => show().catch(answer.reject), hide: () => hiding.abort(), dismiss });
		cancelled.addEventListener("abort", dismiss);
		store.dispatch({ type: "asked", dialog: { id, runId: run.id, canStepAside: request.isChoice } });
		try {
			return await answer.promise;
		} finally {
			cancelled.removeEventListener("abort", dismiss);
			controls.delete(id);
			store.dispatch({ type: "closed", id });
		}
	}

	function intercept<Answer>(request: DialogRequest<Answer>): Promise<Answer | undefined> {
		const asker = askers.getStore();
		const run = asker?.run();
		if (!asker || !run) return request.open(request.title, request.signal);
		return asker.whileAsking(() => enqueue(asker, run, request));
	}

	function lentUi(): ExtensionUIContext | undefined {
		const asker = askers.getStore();
		return asker?.run() && asker.lentUi;
	}

	function withoutLentUi(_question: unknown, open: () => unknown): unknown {
		const asker = askers.getStore();
		return asker ? askers.run({ ...asker, lentUi: undefined }, open) : open();
	}

	store.connect({ perform, failed: () => ({ type: "failed" }) });
	if (terminal) {
		terminal.onDrawn(() => store.dispatch({ type: "drawn" }));
		ctx.ui.onTerminalInput((data) => {
			// This runs before pi routes the key, so a dialog that steps aside leaves the key to the editor.
			if (!isKeyRelease(data)) store.dispatch({ type: "pressed", isText: isText(data), at: Date.now() });
			return undefined;
		});
	}
	return {
		state: store.state,
		subscribe: store.subscribe,
		summon: () => store.dispatch({ type: "summoned" }),
		undiverted: () => aroundDialogs(ctx.ui, withoutLentUi),
		during(asker, call) {
			// The context of a session that was disposed of throws.
			const ui = attempt(() => (ctx.hasUI ? ctx.ui : undefined));
			if (!ui) return call();
			if (ui !== intercepted) {
				interceptDialogs(ui, intercept);
				divertDialogs(ui, lentUi);
			}
			intercepted = ui;
			return askers.run(asker, call);
		},
	};
}
