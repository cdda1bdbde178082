import { relative } from "node:path";
import { once } from "../../core/caches.ts";
import type { ChangeEffect, Outcome } from "../../core/changes/outcome.ts";
import type { NameOf } from "../../core/changes/summarize.ts";
import type { Run } from "../../core/runs/run.ts";
import { inert } from "../../core/text.ts";
import type { Queue } from "../event-loop.ts";
import type { Parent } from "../pi/parent.ts";
import type { RunsStore } from "../runs/runs-store.ts";
import { type Checkpoints, createCheckpoints } from "./store/checkpoints.ts";
import type { Folders } from "./store/folders.ts";
import type { Surroundings, Working, WorkingFolder } from "./store/working-folder.ts";
import type { ClaimsStore } from "./watch/call-watch.ts";
import { topFolderOf } from "./watch/repository.ts";

/** Where one conversation works, and where its changes are stored. */
interface Conversation {
	readonly folders: Folders;
	readonly checkpoints: Checkpoints;
	/** The folder that pi runs in, with links resolved. */
	readonly home: () => string;
	/** The top folder of the project that the conversation is in. */
	readonly project: () => string;
	readonly nameOf: NameOf;
}

/** What the parts of the changes service share. */
export interface Context extends Conversation {
	readonly parent: Parent;
	readonly runs: RunsStore;
	readonly findRun: (id: string | undefined) => Run | undefined;
	readonly surroundings: Surroundings;
	readonly workingFolder: WorkingFolder;
	readonly claims: ClaimsStore;
	/** Undos and merges take turns. */
	readonly writing: Queue;
}

export const conversationIn = (folders: Folders, home: () => string): Conversation => ({
	folders,
	checkpoints: createCheckpoints(folders),
	home,
	project: once(() => topFolderOf(home())),
	nameOf: (path) => relative(home(), path) || ".",
});

export function withWorking<Result>(context: Context, job: (working: Working) => Promise<Result>): Promise<Result> {
	const { working, release } = context.workingFolder.use();
	return job(working).finally(release);
}

export async function perform({ parent, runs, checkpoints }: Context, effects: readonly ChangeEffect[]): Promise<void> {
	for (const effect of effects) {
		if (effect.type === "revise") runs.send({ type: "revised", id: effect.id, revision: effect.revision });
		else if (effect.type === "mark") checkpoints.mark(effect.key, effect.mark, effect.note);
		else if (effect.type === "unmark") checkpoints.unmark(effect.key, effect.mark);
		else if (effect.type === "remove") await checkpoints.remove(effect.key);
		else {
			const message = { customType: `orchestrator-${effect.about}`, content: inert(effect.text), display: true };
			parent.pi.sendMessage(message, { triggerTurn: false });
		}
	}
}

/** Carries out what is left of a command, and gives what to tell the user. */
export const conclude = (context: Context, { effects, text }: Outcome): Promise<string> =>
	perform(context, effects).then(() => text);
