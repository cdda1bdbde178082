import type { FileStep } from "../file-step.ts";
import { isSame, stampOf, type Version } from "../version.ts";

/**
 * A worker's file as it was after the orchestrator's last message. A formatter may still rewrite it. That belongs to the
 * prompt, which could otherwise not be undone.
 */
export interface NotedFile {
	readonly path: string;
	/** The checkpoint that a change of it is added to. */
	readonly key: string;
	readonly version: Version;
}

export type NotedEvent =
	{ readonly type: "noted"; readonly files: readonly NotedFile[] } | { readonly type: "cleared" };

/** A file that several runs changed belongs to the last of them. */
export function reduceNoted(_: readonly NotedFile[], event: NotedEvent): readonly NotedFile[] {
	if (event.type === "cleared") return [];
	return [...new Map(event.files.map((file) => [file.path, file])).values()];
}

export const isLastMessage = (message: { readonly role: string; readonly stopReason?: string }): boolean =>
	message.role === "assistant" && message.stopReason !== "toolUse";

/** `stats` are the file's now, if it is still there. */
export const mayHaveChanged = ({ version }: NotedFile, stats: Parameters<typeof stampOf>[0] | undefined): boolean =>
	version.recent === true || version.stamp !== (stats && stampOf(stats));

/** A change of a file that a live run has changed too is counted to that run. */
export function withoutFilesOf(files: readonly NotedFile[], liveSteps: readonly FileStep[]): NotedFile[] {
	const taken = new Set(liveSteps.map(({ path }) => path));
	return files.filter(({ path }) => !taken.has(path));
}

export interface SeenAgain extends NotedFile {
	readonly now: Version;
}

/** What the hooks did to the noted files, by checkpoint. */
export function hookSteps(files: readonly SeenAgain[], at: number): Map<string, FileStep[]> {
	const changed = files.filter(({ version, now }) => !isSame(version, now));
	const byKey = [...Map.groupBy(changed, ({ key }) => key)];
	return new Map(
		byKey.map(([key, ofKey]) => [
			key,
			ofKey.map(({ path, version, now }) => ({
				path,
				before: version,
				after: now,
				author: "hook",
				at,
				doubtful: true,
			})),
		]),
	);
}
