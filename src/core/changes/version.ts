import * as t from "io-ts/lib/index.js";

/** A file's state at one time. */
export interface Version {
	/** `absent`; `file:` or `link:` and the hash of a saved copy; or `unsaved:` and whatever tells it from others. */
	readonly id: string;
	/** The permission bits of a file, and 0 for anything else. */
	readonly mode: number;
	/** Changes whenever the file does, and costs no read. */
	readonly stamp?: string;
	/** It was read so soon after a write that another write could have left the same stamp. */
	readonly recent?: boolean;
	/** The modes of the folders around it, from the inside out. */
	readonly folderModes?: readonly number[];
	/** Its mode is the one that git gives, and the real one may have been more private. */
	readonly modeUnknown?: boolean;
	/** The ignored file or folder that it belongs to. */
	readonly ignoredAs?: string;
}

export const StoredVersion = t.intersection([
	t.type({ id: t.string, mode: t.number }),
	t.partial({ stamp: t.string, ignoredAs: t.string, folderModes: t.array(t.number), modeUnknown: t.boolean }),
]);

export const ABSENT: Version = { id: "absent", mode: 0 };

export const unsaved = (mark: string, mode = 0): Version => ({ id: `unsaved:${mark}`, mode });

export const isAbsent = ({ id }: Version): boolean => id === ABSENT.id;
export const isUnsaved = ({ id }: Version): boolean => id.startsWith("unsaved:");
export const isFile = ({ id }: Version): boolean => id.startsWith("file:");
export const isLink = ({ id }: Version): boolean => id.startsWith("link:");

/** The name of the saved copy, if there is one. */
export const hashOf = ({ id }: Version): string | undefined => /^(?:file|link):([\da-f]+)$/.exec(id)?.[1];

export function hasSameContent(a: Version, b: Version): boolean {
	if (a.id === b.id) return true;
	// A file that there was no room for may have been saved since. A private copy of it has its id, but another stamp.
	const standsFor = (mark: Version, { stamp }: Version): boolean =>
		isUnsaved(mark) && stamp !== undefined && (mark.stamp === stamp || mark.id === unsaved(stamp).id);
	return standsFor(a, b) || standsFor(b, a);
}

export const isSame = (a: Version, b: Version): boolean => hasSameContent(a, b) && a.mode === b.mode;

/** Whether a mode withholds reading or entering that the `usual` one allows. */
export const isMorePrivate = (mode: number, usual: number): boolean => (usual & ~mode & 0o055) !== 0;

/** The mode, less what the other one withholds from the group and from others. */
export const stricterMode = (mode: number, other: number): number => mode & (other | 0o7700);

/** A file whose mode is unknown comes back for its owner only, because a wrong guess the other way would leak it. */
export const asPrivate = ({ id, mode, folderModes = Array(5).fill(0o700) }: Version): Version => ({
	id,
	mode: mode & 0o700,
	folderModes,
	modeUnknown: true,
});

export const stampOf = ({
	ino,
	size,
	mtimeNs,
	ctimeNs,
}: Readonly<Record<"ino" | "size" | "mtimeNs" | "ctimeNs", bigint>>): string => `${ino}:${size}:${mtimeNs}:${ctimeNs}`;

/** Whether a file with this stamp is sure to be as it was `last` seen. */
export const isAsSeen = (last: Version | undefined, stamp: string): boolean => last?.stamp === stamp && !last.recent;

/** Whether a write now could leave a file's stamp as it is. A disk that stores whole seconds may tick only every two. */
export function isRecent(changedAtNs: bigint, now: number): boolean {
	const tickMs = changedAtNs % 1_000_000_000n === 0n ? 2000 : 20;
	return now - Number(changedAtNs / 1_000_000n) < tickMs;
}
