import { mentions } from "../real-paths.ts";
import { ABSENT } from "../version.ts";

/** What one run has been shown. Files are known by a key that all their names share, and contents by a version's id. */
interface Reader {
	readonly read: ReadonlyMap<string, string>;
	/** Its commands and the paths of its edits, which name files that it may know without having read them. */
	readonly named: readonly { readonly text: string; readonly at: number }[];
	/** It continues a run whose reads were forgotten, as at a restart, and may know any file as it was from this time on. */
	readonly forgottenSince?: number;
}

/** Keeps runs from overwriting each other's work. */
export interface Claims {
	/** The run that is changing each file. */
	readonly holders: ReadonlyMap<string, string>;
	readonly readers: ReadonlyMap<string, Reader>;
}

interface Changed {
	readonly file: string;
	readonly path: string;
	readonly before: string;
}

export type ClaimsEvent = { readonly run: string } & (
	| {
			readonly type: "opened";
			readonly continues?: string;
			/** When the context that it continues began. */
			readonly since?: number;
	  }
	| { readonly type: "read"; readonly file: string; readonly content: string }
	/** When a command starts, and again when it has ended. */
	| { readonly type: "commanded"; readonly command: string; readonly at: number }
	| { readonly type: "claimed"; readonly file: string }
	| ({ readonly type: "edited"; readonly after: string; readonly at: number } & Changed)
	/** The run's command has changed these files while `witnesses` were at work. */
	| { readonly type: "commandChanged"; readonly files: readonly Changed[]; readonly witnesses: readonly string[] }
	/** Without a file, all of the run's. */
	| { readonly type: "released"; readonly file?: string }
);

export const NO_CLAIMS: Claims = { holders: new Map(), readers: new Map() };

/** Ended runs are remembered because they may be continued. */
const REMEMBERED_RUNS = 300;
const NEW_READER: Reader = { read: new Map(), named: [] };

const having = (reader: Reader, file: string, content: string): Reader => ({
	...reader,
	read: new Map(reader.read).set(file, content),
});

const naming = (reader: Reader, text: string, at: number): Reader => ({
	...reader,
	named: [...reader.named, { text, at }],
});

type Edited = ClaimsEvent & { type: "edited" };

function afterOwnEdit(reader: Reader, { file, path, before, after, at }: Edited): Reader {
	const read = reader.read.get(file);
	if (read === undefined) return naming(reader, path, at);
	// An edit of one part does not show a run what someone else did to the rest.
	return read === before ? having(reader, file, after) : reader;
}

function afterOthersEdit(reader: Reader, { file, path, before }: Changed): Reader {
	const knewIt = !reader.read.has(file) && reader.named.some(({ text }) => mentions(text, path));
	return knewIt ? having(reader, file, before) : reader;
}

export function reduceClaims(state: Claims, event: ClaimsEvent): Claims {
	const { holders, readers } = state;
	const reader = readers.get(event.run) ?? NEW_READER;
	const others = [...readers].filter(([run]) => run !== event.run);
	const withReader = (next: Reader, rest = others): Claims => ({
		holders,
		readers: new Map([...rest, [event.run, next] as const].slice(-REMEMBERED_RUNS)),
	});
	switch (event.type) {
		case "opened":
			return withReader(
				others.find(([run]) => run === event.continues)?.[1] ?? { ...NEW_READER, forgottenSince: event.since },
			);
		case "read":
			return withReader(having(reader, event.file, event.content));
		case "commanded":
			return withReader(naming(reader, event.command, event.at));
		case "claimed":
			return { readers, holders: new Map(holders).set(event.file, event.run) };
		case "edited":
			return withReader(
				afterOwnEdit(reader, event),
				others.map(([run, other]) => [run, afterOthersEdit(other, event)]),
			);
		case "commandChanged": {
			const told = (other: Reader): Reader => event.files.reduce(afterOthersEdit, other);
			return withReader(
				reader,
				others.map(([run, other]) => [run, event.witnesses.includes(run) ? told(other) : other]),
			);
		}
		case "released": {
			const kept = [...holders].filter(([file, holder]) => holder !== event.run || file !== (event.file ?? file));
			return { readers, holders: new Map(kept) };
		}
	}
}

/** A file that a call would write over whole. */
export interface Replaced {
	readonly path: string;
	readonly content: string;
	readonly changedAt: number;
}

/** A run that has not read a file may still know it from a command, such as `cat`. Then only its time can tell. */
function hasChangedUnseen({ read, named, forgottenSince }: Reader, file: string, replaced: Replaced): boolean {
	if (replaced.content === ABSENT.id) return false;
	if (read.has(file)) return read.get(file) !== replaced.content;
	const knownAt = named.findLast(({ text }) => mentions(text, replaced.path))?.at ?? forgottenSince;
	return replaced.changedAt > (knownAt ?? Infinity);
}

/** Why a run may not change a file, if it may not. */
export function claimRefusal(state: Claims, run: string, file: string, replaced?: Replaced): string | undefined {
	const holder = state.holders.get(file) ?? run;
	if (holder !== run) {
		return `Run ${holder} has changed this file and is still at work. Leave the file alone, do the rest, and report the change that you need there.`;
	}
	if (!replaced || !hasChangedUnseen(state.readers.get(run) ?? NEW_READER, file, replaced)) return undefined;
	return "This file has changed since you read it, and writing it whole would erase that change. Read it again first.";
}

/** An edit call that is over. */
export interface EndedEdit extends Omit<Edited, "type"> {
	/** The run held the file before this call. */
	readonly hadClaim: boolean;
	readonly saysItWrote: boolean;
}

/** A call that says it wrote a file which nothing has touched has acted on some other machine. */
export function outcomeOfEdit(
	{ hadClaim, saysItWrote, ...edit }: EndedEdit,
	isTouched: boolean,
): { event?: ClaimsEvent; wroteElsewhere?: boolean } {
	if (edit.after !== edit.before) return { event: { type: "edited", ...edit } };
	if (saysItWrote) return { wroteElsewhere: !isTouched };
	return hadClaim ? {} : { event: { type: "released", run: edit.run, file: edit.file } };
}
