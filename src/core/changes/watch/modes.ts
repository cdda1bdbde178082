import { isWithin } from "../real-paths.ts";
import { hasSameContent, isFile, isMorePrivate, type Version } from "../version.ts";

/** Past this many modes, only those of the files that a command names are read. */
export const MAX_KNOWN_MODES = 200_000;

const REMOVES = /\b(?:rm|rmdir|mv|unlink|rimraf|rsync|rmtree|rmSync|unlinkSync|Remove-Item|Move-Item)\b|-delete\b/;
const SWITCHES_FILES =
	/\bgit (?:-[cC] \S+ )*(?:checkout|switch|reset|merge|rebase|pull|revert|cherry-pick)(?![\w-])(?![^;&|\n]* -- )/;

/** The folders whose files a command may remove, and whose modes it must wait for. `named` are its paths that exist. */
export function foldersAtRisk(command: string, named: readonly string[], root: string): string[] {
	if (SWITCHES_FILES.test(command)) return [root];
	if (!REMOVES.test(command)) return [];
	const reachesAll = named.length === 0 || named.some((path) => isWithin(path, root));
	return reachesAll ? [root] : named.filter((path) => isWithin(root, path));
}

/** Whether a file is more private than one that git makes, which has the `usual` mode. */
export const isPrivate = (mode: number | undefined, usual: number): boolean =>
	mode !== undefined && isMorePrivate(mode, usual & 0o044);

/** The modes that were seen of a file and of the folders around it, from the inside out. */
export interface SeenModes {
	readonly file?: number;
	readonly folders: readonly (number | undefined)[];
}

/** git's version of a file with its real mode: the one that was seen, or else the one that it has `now`. */
export function withRealMode(fromGit: Version, seen: SeenModes, now: Version): Version {
	const folderModes = seen.folders.map((mode) => mode ?? 0o700);
	if (!isFile(fromGit)) return { ...fromGit, folderModes, modeUnknown: seen.folders.includes(undefined) || undefined };
	// A mode whose executable bit is not git's was read after the change.
	const isLikely = (mode: number | undefined): boolean => !!mode && (mode & 0o100) === (fromGit.mode & 0o100);
	// git misses a `chmod` in the second of a file's last change, so it may have been private before it was changed.
	const mayHaveBeenPrivate = !hasSameContent(fromGit, now) && isMorePrivate(now.mode, seen.file ?? 0);
	const mode = (mayHaveBeenPrivate ? [now.mode, seen.file] : [seen.file, now.mode]).find(isLikely);
	return mode ? { ...fromGit, mode, folderModes } : { ...fromGit, folderModes, modeUnknown: true };
}
