import type { Author, FileStep } from "../file-step.ts";
import { mentions } from "../real-paths.ts";
import { isSame, type Version } from "../version.ts";
import type { Refs } from "./git-output.ts";
import { NAMED, namingOf } from "./naming.ts";

/** What must be known of a run to store its changes, even after a crash. */
export interface RunHeader {
	readonly id: string;
	readonly startedAt: number;
	/** When the user's prompt that led to it began. */
	readonly prompt: number;
}

/** A call that could change any file. */
export interface RunningCommand {
	readonly call: number;
	/** Absent for a call that is not a worker's. */
	readonly run?: string;
	readonly text: string;
	/** The folder that it starts in, with links resolved. */
	readonly cwd?: string;
	/** It runs in a private copy, so it is not expected to change anything here. */
	readonly inCopy?: boolean;
}

export interface Account {
	readonly header: RunHeader;
	readonly steps: readonly FileStep[];
	readonly ranCommands: boolean;
	/** Why it may have changed more than was seen. */
	readonly caveats?: readonly string[];
	/** Files that its calls wrote on some other machine. */
	readonly elsewhere?: readonly string[];
	/** The repository before the first and after the last of its commands that moved something. */
	readonly refs?: { readonly from: Refs; readonly to: Refs };
}

/** What is known of one watched folder, and which run changed what in it. */
export interface Attribution {
	readonly known: ReadonlyMap<string, Version>;
	/** The places that the last snapshot left out. Absent before the first. */
	readonly passedOver?: readonly string[];
	readonly refs?: Refs;
	readonly commands: readonly RunningCommand[];
	/** The files that edit calls are at work on. Snapshots leave them alone. */
	readonly edits: readonly { readonly call: number; readonly run?: string; readonly paths: readonly string[] }[];
	readonly accounts: ReadonlyMap<string, Account>;
}

export interface Sighting {
	readonly path: string;
	readonly now: Version;
	/** What a file held that was not known yet. Without this, its first sighting is no change. */
	readonly was?: Version;
}

interface Seen {
	readonly at: number;
	readonly files: readonly Sighting[];
	/** The user ran a command too, or pi was not there to watch. */
	readonly withOthers?: boolean;
}

export type AttributionEvent =
	| { readonly type: "opened"; readonly header: RunHeader }
	| { readonly type: "commandStarted"; readonly command: RunningCommand }
	| { readonly type: "commandEnded"; readonly call: number }
	| { readonly type: "editStarted"; readonly call: number; readonly run?: string; readonly paths: readonly string[] }
	| ({ readonly type: "editEnded"; readonly call: number } & Seen)
	| ({ readonly type: "seen"; readonly passedOver?: readonly string[]; readonly refs?: Refs } & Seen)
	/** A private copy was brought up to date. These steps are all that its run now has in it. */
	| {
			readonly type: "filled";
			readonly run: string;
			readonly files: readonly Sighting[];
			readonly passedOver: readonly string[];
			readonly steps: readonly FileStep[];
	  }
	| { readonly type: "noted"; readonly run: string; readonly caveat: string; readonly elsewhere?: string }
	| { readonly type: "closed"; readonly run: string };

export const NOTHING_KNOWN: Attribution = { known: new Map(), commands: [], edits: [], accounts: new Map() };

type Change = Pick<FileStep, "path" | "before" | "after" | "at">;
type Credit = Pick<FileStep, "author" | "doubtful">;

interface Suspect extends RunningCommand {
	readonly howItNames: (path: string) => number;
}

/** Whose a change is, as `run` sees it, given the commands that were running. Undefined if it is only others'. */
function creditFor(run: string, path: string, commands: readonly Suspect[]): Credit | undefined {
	const own = commands.filter((command) => command.run === run);
	if (own.length === 0) return commands.some(({ inCopy }) => !inCopy) ? undefined : { author: "meanwhile" };
	const suspects = commands.filter(({ inCopy, text }) => !inCopy || mentions(text, path));
	const surest = Math.max(...suspects.map(({ howItNames }) => howItNames(path)));
	const likely = suspects.filter(({ howItNames }) => howItNames(path) === surest);
	if (!likely.some((command) => command.run === run)) return { author: "meanwhile" };
	const author: Author = suspects.every((command) => command.run === run) ? "command" : "unknown";
	const isNamedByItAlone = surest === NAMED.exactly && likely.every((command) => command.run === run);
	return { author, doubtful: !isNamedByItAlone };
}

const learn = (known: Attribution["known"], files: readonly Sighting[]): Attribution["known"] =>
	files.length === 0 ? known : new Map([...known, ...files.map(({ path, now }) => [path, now] as const)]);

const changesIn = ({ known }: Attribution, files: readonly Sighting[], at: number): Change[] =>
	files.flatMap(({ path, now, was }) => {
		const before = was ?? known.get(path);
		return before && !isSame(before, now) ? { path, before, after: now, at } : [];
	});

function withAccount(state: Attribution, run: string | undefined, update: (account: Account) => Account): Attribution {
	const account = run === undefined ? undefined : state.accounts.get(run);
	return account ? { ...state, accounts: new Map(state.accounts).set(account.header.id, update(account)) } : state;
}

/** The runs that most likely moved a branch or the stash. */
function runsBehindRefs(commands: readonly RunningCommand[]): (string | undefined)[] {
	const here = commands.filter(({ inCopy }) => !inCopy);
	const usingGit = here.filter(({ text }) => mentions(text, "git"));
	return (usingGit.length > 0 ? usingGit : here).map(({ run }) => run);
}

function see(state: Attribution, event: AttributionEvent & { type: "seen" }): Attribution {
	const editing = new Set(state.edits.flatMap(({ paths }) => paths));
	const files = event.files.filter(({ path }) => !editing.has(path));
	const changes = changesIn(state, files, event.at);
	const running = event.withOthers ? [...state.commands, { call: 0, text: "" }] : state.commands;
	const commands = running.map((command: RunningCommand) => ({
		...command,
		howItNames: namingOf(command.text, command.cwd),
	}));
	const { passedOver = state.passedOver, refs = state.refs } = event;
	let next: Attribution = { ...state, known: learn(state.known, files), passedOver, refs };
	for (const [run, { ranCommands }] of state.accounts) {
		if (!ranCommands) continue;
		const steps = changes.flatMap((change) => {
			const credit = creditFor(run, change.path, commands);
			return credit ? { ...change, ...credit } : [];
		});
		next = withAccount(next, run, (account) => ({ ...account, steps: [...account.steps, ...steps] }));
	}
	const from = state.refs;
	if (!from || !refs || JSON.stringify(from) === JSON.stringify(refs)) return next;
	for (const run of runsBehindRefs(state.commands))
		next = withAccount(next, run, (account) => ({ ...account, refs: { from: account.refs?.from ?? from, to: refs } }));
	return next;
}

function endEdit(state: Attribution, event: AttributionEvent & { type: "editEnded" }): Attribution {
	const { run } = state.edits.find(({ call }) => call === event.call) ?? {};
	const steps = changesIn(state, event.files, event.at).map(
		(change): FileStep => ({ ...change, author: "edit", doubtful: event.withOthers }),
	);
	const edits = state.edits.filter(({ call }) => call !== event.call);
	const next = { ...state, edits, known: learn(state.known, event.files) };
	return withAccount(next, run, (account) => ({ ...account, steps: [...account.steps, ...steps] }));
}

const including = (items: readonly string[] | undefined, item: string | undefined): string[] => [
	...new Set([...(items ?? []), ...(item === undefined ? [] : [item])]),
];

/** Replaying the same events after a crash gives the same state. */
export function reduceAttribution(state: Attribution, event: AttributionEvent): Attribution {
	switch (event.type) {
		case "opened": {
			const account = { header: event.header, steps: [], ranCommands: false };
			return { ...state, accounts: new Map(state.accounts).set(event.header.id, account) };
		}
		case "commandStarted": {
			const next = { ...state, commands: [...state.commands, event.command] };
			return withAccount(next, event.command.run, (account) => ({ ...account, ranCommands: true }));
		}
		case "commandEnded":
			return { ...state, commands: state.commands.filter(({ call }) => call !== event.call) };
		case "editStarted":
			return { ...state, edits: [...state.edits, { call: event.call, run: event.run, paths: event.paths }] };
		case "editEnded":
			return endEdit(state, event);
		case "seen":
			return see(state, event);
		case "filled": {
			const next = { ...state, known: learn(state.known, event.files), passedOver: event.passedOver };
			return withAccount(next, event.run, (account) => ({ ...account, steps: event.steps }));
		}
		case "noted":
			return withAccount(state, event.run, (account) => ({
				...account,
				caveats: including(account.caveats, event.caveat),
				elsewhere: including(account.elsewhere, event.elsewhere),
			}));
		case "closed":
			return {
				...state,
				commands: state.commands.filter(({ run }) => run !== event.run),
				edits: state.edits.filter(({ run }) => run !== event.run),
				accounts: new Map([...state.accounts].filter(([run]) => run !== event.run)),
			};
	}
}

export const isRunningCommand = ({ commands }: Attribution, run: string): boolean =>
	commands.some((command) => command.run === run);

/** Whether a change that a snapshot finds could be credited to a run. */
export const hasRunWithCommands = ({ accounts }: Attribution): boolean =>
	[...accounts.values()].some(({ ranCommands }) => ranCommands);
