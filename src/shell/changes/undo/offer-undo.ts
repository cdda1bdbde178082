import { offerAfterTree, offerBeforeFork, reduceGoingBack, STAYING } from "../../../core/changes/undo/going-back.ts";
import type { UndoRequest } from "../../../core/changes/undo/undo-outcome.ts";
import { UNDO_TEXT } from "../../../core/changes/undo/undo-text.ts";
import { errorText } from "../../../core/text.ts";
import { notify } from "../../pi/parent.ts";
import { createStateStore } from "../../store.ts";
import type { Context } from "../context.ts";
import { completeRecords } from "../recover-crashes.ts";
import type { UndoCommands } from "./undo-commands.ts";

/** Offers to put the files back when /tree or /fork goes back past changes. Hooks that ran before these have ended all runs. */
export function offerUndoOnGoingBack(context: Context, commands: UndoCommands): void {
	const { pi, ctx, session } = context.parent;
	const { state, dispatch } = createStateStore(STAYING, reduceGoingBack);

	async function offer(request: UndoRequest | undefined): Promise<void> {
		if (!request || !ctx.hasUI) return;
		const text = await commands.offer(request).catch((error) => UNDO_TEXT.failed("undo", errorText(error)));
		if (text) notify(ctx, text);
	}

	pi.on("session_before_tree", () => dispatch({ type: "treeAsked", ended: context.runs.state().ended }));
	pi.on("session_tree", async () => {
		await offer(offerAfterTree(state(), context.runs.state().ended));
		await completeRecords(context);
	});
	pi.on("session_before_fork", ({ entryId, position }) => {
		const entry = session.sessionManager.getEntry(entryId);
		const previous = session.sessionManager.getEntry(entry?.parentId ?? "");
		const [entryAt = 0, previousAt = 0] = [entry, previous].map((each) => each && Date.parse(each.timestamp));
		dispatch({
			type: "forkAsked",
			position,
			isLeaf: entryId === session.sessionManager.getLeafId(),
			entryAt,
			previousAt,
		});
	});
	// Until now, another extension could still have cancelled the fork.
	pi.on("session_shutdown", ({ reason }) =>
		reason === "fork" ? offer(offerBeforeFork(state(), context.runs.state().ended)) : undefined,
	);
}
