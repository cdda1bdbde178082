import { readFile } from "node:fs/promises";
import { basename, dirname } from "node:path";
import { goneReason } from "../../../core/changes/store/retention.ts";
import { UNDO_TEXT } from "../../../core/changes/undo/undo-text.ts";
import { attempt } from "../../attempt.ts";

/** Rejects with a message for the user if the file is gone, or is not of this format. */
export async function readManifest<Manifest>(
	file: string,
	format: { readonly is: (value: unknown) => value is Manifest },
): Promise<Manifest> {
	const text = await readFile(file, "utf8").catch(() => undefined);
	if (text === undefined) throw new Error(goneReason(basename(dirname(file))));
	const stored: unknown = attempt(() => JSON.parse(text));
	if (!format.is(stored)) throw new Error(UNDO_TEXT.damaged(dirname(file)));
	return stored;
}
