import type { ExtensionUIContext, ExtensionUIDialogOptions } from "@earendil-works/pi-coding-agent";
import { overriding } from "../../overriding.ts";
import type { Parent } from "../parent.ts";

const DIALOG_METHODS = ["select", "confirm", "input", "editor", "custom"] as const;

/** A dialog that some extension wants to open. */
export interface DialogRequest<Answer> {
	readonly title: string;
	/** It takes only arrows, Enter and Esc. */
	readonly isChoice: boolean;
	/** The extension's own way to close it. */
	readonly signal?: AbortSignal;
	/** Has pi show it. The signal closes it, unless it is an `editor`, which pi cannot close. */
	readonly open: (title: string, signal: AbortSignal | undefined) => Promise<Answer>;
}

/** Resolves to undefined where the user gave no answer. */
export type Interceptor = <Answer>(request: DialogRequest<Answer>) => Promise<Answer | undefined>;

/**
 * pi tells extensions of a dialog only once it is open, and has no way to delay one. All extensions share one `ctx.ui`
 * object, so its methods are replaced.
 */
export function interceptDialogs(ui: ExtensionUIContext, intercept: Interceptor): void {
	const { select, confirm, input, editor, custom } = ui;

	function withOptions<Answer>(
		{ title, isChoice }: { title: string; isChoice: boolean },
		options: ExtensionUIDialogOptions | undefined,
		open: (title: string, options: ExtensionUIDialogOptions) => Promise<Answer>,
	): Promise<Answer | undefined> {
		return intercept({
			title,
			isChoice,
			signal: options?.signal,
			open: (shownTitle, signal) => open(shownTitle, { ...options, signal }),
		});
	}

	ui.select = (title, choices, options) =>
		withOptions({ title, isChoice: true }, options, (shown, all) => select(shown, choices, all));
	ui.confirm = async (title, message, options) =>
		(await withOptions({ title, isChoice: true }, options, (shown, all) => confirm(shown, message, all))) ?? false;
	ui.input = (title, hint, options) =>
		withOptions({ title, isChoice: false }, options, (shown, all) => input(shown, hint, all));
	ui.editor = (title, prefill) => intercept({ title, isChoice: false, open: (shown) => editor(shown, prefill) });
	ui.custom = ((factory, options) =>
		intercept({
			title: "",
			isChoice: false,
			open: (_title, signal) =>
				custom((tui, theme, keys, done) => {
					signal?.addEventListener("abort", () => done(undefined as never));
					return factory(tui, theme, keys, done);
				}, options),
		})) as ExtensionUIContext["custom"];
}

/** Whether a method that is replaced on our `ctx.ui` is the one that other extensions call. */
export function interceptDialogsWorks({ ctx, session }: Parent): boolean {
	if (!ctx.hasUI) return true;
	const isShared = session.extensionRunner.createContext().ui === ctx.ui;
	return isShared && DIALOG_METHODS.every((name) => Object.getOwnPropertyDescriptor(ctx.ui, name)?.writable);
}

/** Has the shared object pass each dialog to another UI, whenever `other` gives one. */
export function divertDialogs(ui: ExtensionUIContext, other: () => ExtensionUIContext | undefined): void {
	for (const name of DIALOG_METHODS) {
		const own = ui[name];
		Reflect.set(ui, name, (...args: unknown[]) => Reflect.apply(other()?.[name] ?? own, undefined, args));
	}
}

/** The UI, with each of its dialogs put through `around`. A question is the kind of dialog and its words. */
export function aroundDialogs(
	ui: ExtensionUIContext,
	around: (question: unknown[], open: () => unknown) => unknown,
): ExtensionUIContext {
	const dialogs = DIALOG_METHODS.map((name) => [
		name,
		(...args: unknown[]) => around([name, ...args.slice(0, 2)].flat(), () => Reflect.apply(ui[name], ui, args)),
	]);
	return overriding(ui, Object.fromEntries(dialogs));
}
