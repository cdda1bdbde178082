import type { Extension } from "@earendil-works/pi-coding-agent";
import { ownExtension } from "../../pi/workers/shared-hooks.ts";
import type { RunScope } from "../run-scope.ts";

/** What `hooks` do to the run's files at the end of a turn, as a formatter may, is the run's too. */
export function aroundTurnEnd({ workspace }: RunScope, hooks: Extension[]): Extension[] {
	// Any hook at this point makes pi rebuild the worker's messages.
	if (!hooks.some(({ handlers }) => handlers.get("turn_end")?.length)) return hooks;
	let endWatch: (() => Promise<unknown>) | undefined;
	const before = ownExtension("before the end of a turn", {
		async turn_end() {
			endWatch = await workspace.watchHooks();
		},
	});
	const after = ownExtension("after the end of a turn", {
		async turn_end() {
			await endWatch?.();
		},
	});
	return [before, ...hooks, after];
}
