import { appendFileSync, readFileSync } from "node:fs";
import { attempt } from "../../attempt.ts";

/** Each entry starts a line, so that one which a crash cut short spoils no other. */
export function appendEntry(file: string, entry: unknown): void {
	attempt(() => appendFileSync(file, `\n${JSON.stringify(entry)}`));
}

export function readEntries<Entry>(file: string): Entry[] {
	const lines = attempt(() => readFileSync(file, "utf8").split("\n")) ?? [];
	return lines.flatMap((line) => attempt(() => [JSON.parse(line) as Entry]) ?? []);
}
