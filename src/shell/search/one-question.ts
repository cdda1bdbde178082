import { setTimeout as sleep } from "node:timers/promises";
import type { ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import type { GuardQuestion } from "../../core/search/guard-question.ts";
import * as asking from "../../core/search/guard-question.ts";
import { overriding } from "../overriding.ts";
import { createStateStore } from "../store.ts";

/** Lets the guards of one search ask the user once, about all of its files. */
export interface OneQuestion {
	/** Runs the first probe of a file. While that is under way, the question names the file. */
	readonly probing: <Result>(file: string, probe: () => Promise<Result>) => Promise<Result>;
	readonly uiFor: (extension: string, names: GuardQuestion["names"]) => ExtensionUIContext;
	/** The files about which a question was declined without being shown. */
	readonly unasked: () => readonly string[];
}

export function createOneQuestion(ui: ExtensionUIContext): OneQuestion {
	const { state, dispatch } = createStateStore(asking.NOTHING_ASKED, asking.reduceAsking);
	let first: Promise<{ asked: GuardQuestion; files: readonly string[]; answer: unknown }> | undefined;

	async function ask<Answer>(
		question: GuardQuestion,
		open: (title: string) => Promise<Answer>,
	): Promise<Answer | undefined> {
		first ??= sleep(asking.GATHER_MS).then(async () => {
			const files = asking.filesToAskAbout(question, state().undecided);
			return { asked: question, files, answer: await open(asking.pooledTitle(question.words[0] ?? "", files)) };
		});
		const { asked, files, answer } = await first;
		if (asking.isAnsweredBy(asked, files, question)) return answer as Answer;
		dispatch({ type: "declined", file: question.names[0] });
		return undefined;
	}

	function uiFor(extension: string, names: GuardQuestion["names"]): ExtensionUIContext {
		const about = (kind: string, ...words: string[]): GuardQuestion => ({ extension, kind, words, names });
		return overriding(ui, {
			confirm: async (title, message, options) =>
				(await ask(about("confirm", title), (all) => ui.confirm(all, message, options))) ?? false,
			async select(title, choices, options) {
				const pick = async (all: string): Promise<number> =>
					choices.indexOf((await ui.select(all, choices, options)) ?? "");
				return choices[(await ask(about("select", title, ...choices), pick)) ?? -1];
			},
			input: (title, hint, options) => ask(about("input", title), (all) => ui.input(all, hint, options)),
			editor: (title, text) => ask(about("editor", title), () => ui.editor(title, text)),
			custom: ((factory, options) =>
				ask(about("custom"), () => ui.custom(factory, options))) as ExtensionUIContext["custom"],
			// A warning about each hidden file would flood the screen.
			notify: () => {},
		});
	}

	return {
		uiFor,
		unasked: () => state().unasked,
		probing(file, probe) {
			dispatch({ type: "probing", file });
			return probe().finally(() => dispatch({ type: "probed", file }));
		},
	};
}
