import * as t from "io-ts/lib/index.js";
import { type StoredEntry, storedIn } from "../../pi/entries.ts";
import type { Run } from "../../runs/run.ts";
import { stillHolds } from "../copies/held-work.ts";
import { lastName } from "../real-paths.ts";
import { UNDO_TEXT } from "../undo/undo-text.ts";
import { goneReason } from "./retention.ts";

interface Format<Value> {
	readonly is: (value: unknown) => value is Value;
}

/** Whose a conversation's folder is. One that is not saved has no session file. */
export const Owner = t.intersection([
	t.type({ sessionId: t.string, pid: t.number }),
	t.partial({ sessionFile: t.string }),
]);
export type Owner = t.TypeOf<typeof Owner>;

/** The first line of a session file. */
export const SessionHeader = t.intersection([t.type({ id: t.string }), t.partial({ parentSession: t.string })]);
export type SessionHeader = t.TypeOf<typeof SessionHeader>;

const Entry: Format<StoredEntry> = t.type({ type: t.string });

/** The value in a JSON text, if it is of this format. */
export function decoded<Value>(text: string, format: Format<Value>): Value | undefined {
	try {
		const value: unknown = JSON.parse(text);
		return format.is(value) ? value : undefined;
	} catch {
		return undefined;
	}
}

/** Throws with a message for the user if the folder had no such text, or if that is not of this format. */
export function manifestIn<Manifest>(folder: string, text: string | undefined, format: Format<Manifest>): Manifest {
	if (text === undefined) throw new Error(goneReason(lastName(folder)));
	const manifest = decoded(text, format);
	if (manifest === undefined) throw new Error(UNDO_TEXT.damaged(folder));
	return manifest;
}

/** A fork may use an id again, so a run is known by its start too. */
export type RunIdentity = Pick<Run, "id" | "startedAt">;

/** Some disks store a file's time in steps of two seconds. */
const FILE_TIME_SLACK_MS = 2000;

/** Whether a session file that was last written at this time can have a record of the run. */
export const mayRecord = (writtenAt: number, { startedAt = 0 }: RunIdentity): boolean =>
	writtenAt + FILE_TIME_SLACK_MS >= startedAt;

/** Only the lines of a session file that have this text can be records of the run. */
export const recordText = ({ startedAt }: RunIdentity): string => `"startedAt":${startedAt}`;

/** Whether the conversation with these lines holds a run's work. */
export function linesHold(lines: readonly string[], run: RunIdentity): boolean {
	const entries = lines.flatMap((line) => decoded(line, Entry) ?? []);
	return stillHolds(storedIn(entries), run);
}
