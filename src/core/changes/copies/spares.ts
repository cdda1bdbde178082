import { type CopyRun, ranCommands } from "./copy-run.ts";

/** A private copy that no run is using. `Copy` is whatever the shell knows it by. */
export interface Spare<Copy> {
	readonly copy: Copy;
	/** The real folder that it stands for. */
	readonly original: string;
	readonly lastRun: string;
	/** Commands have run in it, so more may have changed there than its watcher knows. */
	readonly ranCommands: boolean;
}

/** Copies are reused, because bringing one up to date costs only what has changed. */
export interface Pool<Copy> {
	readonly spares: readonly Spare<Copy>[];
	/** A process may go on writing to these, so only a run that continues the last one in each may have it. */
	readonly reserved: readonly Copy[];
}

export type PoolEvent<Copy> =
	/** A run has ended in a copy. `isBusy`: one of its commands has not. */
	| {
			readonly type: "left";
			readonly copy: Copy;
			readonly original: string;
			readonly run: string;
			readonly inCopy: CopyRun;
			readonly isBusy: boolean;
	  }
	| { readonly type: "taken"; readonly copy: Copy };

export const EMPTY_POOL: Pool<never> = { spares: [], reserved: [] };

export function reducePool<Copy>(state: Pool<Copy>, event: PoolEvent<Copy>): Pool<Copy> {
	const { spares, reserved } = state;
	if (event.type === "taken") return { spares: spares.filter(({ copy }) => copy !== event.copy), reserved };
	if (event.isBusy) return state;
	const { copy, original, run, inCopy } = event;
	return {
		spares: [...spares, { copy, original, lastRun: run, ranCommands: ranCommands(inCopy) }],
		reserved: inCopy.mayHaveProcess ? [...reserved, copy] : reserved,
	};
}

/** The copy to reuse for a run, if any. The one in which `previousRun` worked has its commits and build output. */
export function spareFor<Copy>(
	{ spares, reserved }: Pool<Copy>,
	original: string,
	previousRun: string | undefined,
): Spare<Copy> | undefined {
	const fitting = spares.filter((spare) => spare.original === original);
	return fitting.find(({ lastRun }) => lastRun === previousRun) ?? fitting.find(({ copy }) => !reserved.includes(copy));
}
