import { statSync } from "node:fs";
import { CAVEATS } from "../../../core/changes/summarize.ts";
import { type CallKind, kindOfCall } from "../../../core/changes/watch/call-kind.ts";
import {
	type Claims,
	type ClaimsEvent,
	claimRefusal,
	NO_CLAIMS,
	outcomeOfEdit,
	reduceClaims,
} from "../../../core/changes/watch/claims.ts";
import { attempt } from "../../attempt.ts";
import { asOnDisk, expandPath, fileKey, realPath } from "../../paths.ts";
import type { Store } from "../../store.ts";
import { createStateStore } from "../../store.ts";
import type { Watch, WatchedCall } from "../workspace.ts";
import { contentId, inspect } from "./blobs.ts";
import type { Watcher } from "./watcher.ts";

export type ClaimsStore = Pick<Store<Claims, ClaimsEvent, never>, "state" | "dispatch">;

export const createClaims = (): ClaimsStore => createStateStore(NO_CLAIMS, reduceClaims);

/** Where one run's calls are watched. */
export interface CallSite {
	readonly run: string;
	readonly cwd: string;
	readonly claims: ClaimsStore;
	/** The watcher that a change of this file is reported to. */
	readonly watcherFor: (path: string) => Promise<Watcher>;
	/** Resolves, once the files are saved, to the function that ends the command. */
	readonly startCommand: (text: string) => Promise<() => Promise<void>>;
	readonly note: (caveat: string) => void;
	/** A call has written this file, but not on this machine. */
	readonly wroteElsewhere: (path: string) => void;
}

const UNWATCHED: Watch = { end: async () => {} };

async function watchRead({ run, claims }: CallSite, path: string): Promise<Watch> {
	const content = await contentId(path);
	return {
		async end(succeeded) {
			if (succeeded) claims.dispatch({ type: "read", run, file: fileKey(path), content });
		},
	};
}

async function watchEdit(site: CallSite, path: string, { overwrites, mustWrite }: CallKind): Promise<Watch> {
	const { run, claims } = site;
	const file = fileKey(path);
	const before = await contentId(path);
	const replaced = overwrites ? { path, content: before, changedAt: Number(inspect(path)?.ctimeMs) } : undefined;
	const refusal = claimRefusal(claims.state(), run, file, replaced);
	if (refusal) return { refusal };
	const hadClaim = claims.state().holders.has(file);
	claims.dispatch({ type: "claimed", run, file });
	const watcher = await site.watcherFor(path);
	const endEdit = await watcher.startEdit(run, [path], watcher.subject().original ? Infinity : undefined);
	const stamp = (): string | undefined => watcher.state().known.get(path)?.stamp;
	const stampBefore = stamp();
	return {
		async end(succeeded) {
			await endEdit();
			const after = await contentId(path);
			const saysItWrote = succeeded && mustWrite === true;
			const ended = { run, file, path, before, after, at: Date.now(), hadClaim, saysItWrote };
			const { event, wroteElsewhere } = outcomeOfEdit(ended, stamp() !== stampBefore);
			if (event) claims.dispatch(event);
			if (wroteElsewhere) site.wroteElsewhere(path);
		},
	};
}

export async function watchCall(site: CallSite, { tool, args }: WatchedCall): Promise<Watch> {
	const kind = kindOfCall(tool, args);
	const place = (asked: string): string => {
		const path = expandPath(asked, site.cwd);
		// A file that is written whole is made as it is spelt.
		return realPath(kind.overwrites ? path : asOnDisk(path));
	};
	if (kind.reads) return watchRead(site, place(kind.reads));
	const path = kind.edits && place(kind.edits);
	const isFile = path && !attempt(() => statSync(path).isDirectory());
	const edit = isFile ? await watchEdit(site, path, kind) : UNWATCHED;
	if (edit.refusal !== undefined || kind.command === undefined) return edit;
	if (kind.mayActElsewhere) site.note(CAVEATS.elsewhere);
	const { command } = kind;
	const noteCommand = (): void => site.claims.dispatch({ type: "commanded", run: site.run, command, at: Date.now() });
	noteCommand();
	const endCommand = await site.startCommand(command);
	await (await site.watcherFor(site.cwd)).prepareFor(command, site.cwd);
	return { end: (succeeded) => edit.end(succeeded).then(noteCommand).then(endCommand) };
}
