import { foldersAbove, isWithin, lastName } from "../real-paths.ts";

export const MB = 2 ** 20;

/** A larger file is noticed, and not saved. */
export const MAX_FILE_BYTES = 16 * MB;
/** The most files that are watched without git's help: in a plain folder or a nested repository, or untracked. */
export const MAX_LOOSE_FILES = 20_000;
/** A repository up to this size is saved whole. In a larger one, git's own objects stand in for unchanged files. */
export const SMALL_REPOSITORY = { files: 2000, bytes: 64 * MB };
/** Up to this many tracked files have their modes read before a run's first command, and as many staged files are saved. */
export const MAX_CHECKED_FILES = 10_000;
const SMALL_IGNORED_FOLDER = { files: 200, bytes: 8 * MB };
export const MAX_IGNORED_FILES = 2000;

export const isLargeIgnoredFolder = (files: number, folders: number, bytes: number): boolean =>
	Math.max(files, folders) > SMALL_IGNORED_FOLDER.files || bytes > SMALL_IGNORED_FOLDER.bytes;

const GENERATED_FOLDERS = new Set(["node_modules", ".venv", "venv", "__pycache__", ".tox", ".gradle", ".cache"]);

/** These count as ignored even where no .gitignore says so. */
export const isGenerated = (folder: string): boolean => GENERATED_FOLDERS.has(lastName(folder));

export const generatedFolderOf = (name: string): string | undefined => foldersAbove(name).find(isGenerated);

/** Where there are too many untracked files to watch, the deepest folders that each hold a quarter of the limit. */
export function crowdedFolders(names: readonly string[]): string[] {
	if (names.length <= MAX_LOOSE_FILES) return [];
	const counts = new Map<string, number>();
	for (const folder of names.flatMap(foldersAbove)) counts.set(folder, (counts.get(folder) ?? 0) + 1);
	const crowded = [...counts].filter(([, files]) => files > MAX_LOOSE_FILES / 4).map(([folder]) => folder);
	return crowded.filter((folder) => !crowded.some((other) => other !== folder && isWithin(folder, other)));
}

/** The bytes that may still be saved of large tracked files, and of files that may be mere data. */
export interface Room {
	readonly tracked: number;
	readonly data: number;
}

export const FULL_ROOM: Room = { tracked: 256 * MB, data: 128 * MB };

/** Even with no room left, each snapshot may save this much, so that a new source file is always covered. */
const ALLOWANCE_BYTES = 2 * MB;
const SOURCE_FILE_BYTES = MB;

export interface ChangedFile {
	readonly size: number;
	readonly tracked: boolean;
}

/** Which changed files a snapshot saves. The smallest go first, and tracked source files need no room. */
export function chooseSaved<File extends ChangedFile>(
	files: readonly File[],
	room: Room,
): { saved: Set<File>; room: Room } {
	const left = { tracked: room.tracked, data: Math.max(room.data, ALLOWANCE_BYTES) };
	const saved = new Set<File>();
	for (const file of files.toSorted((a, b) => a.size - b.size)) {
		const kind = file.tracked ? "tracked" : "data";
		const cost = file.tracked && file.size <= SOURCE_FILE_BYTES ? 0 : file.size;
		if (file.size > MAX_FILE_BYTES || cost > left[kind]) continue;
		left[kind] -= cost;
		saved.add(file);
	}
	return { saved, room: left };
}

export interface PiPlaces {
	readonly agentDir: string;
	readonly sessionDir?: string;
	/** Where this extension keeps its data. */
	readonly storage: string;
}

const AGENT_STATE = /^[\\/](?:sessions|orchestrator|auth\.json(?:\.lock)?)(?:$|[\\/])/;
const SESSION_STATE = /^[\\/](?:[^\\/]*\.jsonl$|orchestrator(?:$|[\\/]))/;

/** Whether a path under the watched `root` is one that pi writes by itself. */
export function isPiFile({ agentDir, sessionDir, storage }: PiPlaces, root: string, path: string): boolean {
	// A project may itself be, or lie in, one of pi's folders.
	const isInner = (folder: string): boolean => !isWithin(folder, root) && isWithin(folder, path);
	const isState = (folder: string, pattern: RegExp): boolean =>
		isWithin(root, folder) && isWithin(folder, path) && pattern.test(path.slice(folder.length));
	if (isInner(agentDir) || isInner(storage) || isState(agentDir, AGENT_STATE)) return true;
	return sessionDir !== undefined && isState(sessionDir, SESSION_STATE);
}
