import { createHash, randomUUID } from "node:crypto";
import {
	type BigIntStats,
	constants,
	copyFileSync,
	createReadStream,
	existsSync,
	linkSync,
	lstatSync,
	mkdirSync,
	readFileSync,
	readlinkSync,
	renameSync,
	rmSync,
	writeFileSync,
} from "node:fs";
import { copyFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import {
	ABSENT,
	hashOf,
	isAsSeen,
	isFile,
	isRecent,
	stampOf,
	unsaved,
	type Version,
} from "../../../core/changes/version.ts";
import { MAX_FILE_BYTES, MB } from "../../../core/changes/watch/coverage.ts";
import { attempt } from "../../attempt.ts";
import { ancestorsOf } from "../../paths.ts";

/** Copies of files, each named by the hash of its content. */
export interface Blobs {
	readonly pathOf: (version: Version) => string;
	/** The file as it is now, saved unless it is over `limit` bytes, is as `last` saved or the disk refuses. Never rejects. */
	readonly save: (path: string, limit?: number, last?: Version) => Promise<Version>;
	/** Returns the hash. */
	readonly saveBytes: (bytes: Buffer) => string;
	/** Takes in a stored copy. False if it is missing or damaged. */
	readonly adopt: (file: string, hash: string) => Promise<boolean>;
	/** Takes over a temporary file, which spares writing it again. */
	readonly take: (file: string) => Promise<Version>;
	readonly bytesWritten: () => number;
	/** A new name for something temporary. */
	readonly temporaryPath: () => string;
}

/** Undefined for anything but a file or a link. */
export function inspect(path: string): BigIntStats | undefined {
	const stats = attempt(() => lstatSync(path, { bigint: true, throwIfNoEntry: false }));
	return stats?.isFile() || stats?.isSymbolicLink() ? stats : undefined;
}

export const sizeOf = (path: string): number => Number(inspect(path)?.size ?? 0);

const folderModesOf = (path: string): number[] =>
	ancestorsOf(dirname(path)).map((folder) => lstatSync(folder).mode & 0o7777);

const hashOfBytes = (bytes: Buffer): string => createHash("sha256").update(bytes).digest("hex");

async function hashOfFile(path: string): Promise<string> {
	if (lstatSync(path).size <= MB) return hashOfBytes(readFileSync(path));
	const hash = createHash("sha256");
	await pipeline(createReadStream(path), hash);
	return hash.digest("hex");
}

/** Tells a file's contents apart, and saves nothing. */
export async function contentId(path: string): Promise<string> {
	const stats = inspect(path);
	if (!stats) return ABSENT.id;
	const hash = stats.size <= MAX_FILE_BYTES && (await hashOfFile(path).catch(() => undefined));
	return hash ? `file:${hash}` : unsaved(stampOf(stats)).id;
}

/** Saved copies never change, so they can share their storage. */
export function linkOrCopy(from: string, to: string): void {
	try {
		linkSync(from, to);
	} catch {
		if (!existsSync(to)) copyFileSync(from, to);
	}
}

export function createBlobs(folder: string): Blobs {
	let written = 0;

	function temporaryPath(): string {
		mkdirSync(folder, { recursive: true, mode: 0o700 });
		return join(folder, `new-${randomUUID()}`);
	}

	function saveBytes(bytes: Buffer): string {
		const hash = hashOfBytes(bytes);
		if (existsSync(join(folder, hash))) return hash;
		const temporary = temporaryPath();
		writeFileSync(temporary, bytes, { mode: 0o600 });
		renameSync(temporary, join(folder, hash));
		written += bytes.length;
		return hash;
	}

	/** The copy is hashed, and not the file, which may be changing. */
	async function saveLarge(path: string, size: number): Promise<string> {
		const temporary = temporaryPath();
		try {
			await copyFile(path, temporary, constants.COPYFILE_FICLONE);
			const hash = await hashOfFile(temporary);
			if (!existsSync(join(folder, hash))) renameSync(temporary, join(folder, hash));
			written += size;
			return hash;
		} finally {
			rmSync(temporary, { force: true });
		}
	}

	async function save(path: string, limit = MAX_FILE_BYTES, last?: Version): Promise<Version> {
		const stats = inspect(path);
		if (!stats) return ABSENT;
		const stamp = stampOf(stats);
		const size = Number(stats.size);
		const mode = stats.isFile() ? Number(stats.mode) & 0o7777 : 0;
		const notSaved = { ...unsaved(stamp, mode), stamp };
		if (size > limit) return notSaved;
		try {
			const folderModes = folderModesOf(path);
			if (stats.isSymbolicLink())
				return { id: `link:${saveBytes(readlinkSync(path, "buffer"))}`, mode, stamp, folderModes };
			if (last && isFile(last) && isAsSeen(last, stamp)) return { ...last, folderModes };
			const recent = isRecent(stats.ctimeNs, Date.now()) || undefined;
			const hash = size <= MB ? saveBytes(readFileSync(path)) : await saveLarge(path, size);
			return { id: `file:${hash}`, mode, stamp, recent, folderModes };
		} catch {
			return notSaved;
		}
	}

	async function adopt(file: string, hash: string): Promise<boolean> {
		if (existsSync(join(folder, hash))) return true;
		if ((await hashOfFile(file).catch(() => undefined)) !== hash) return false;
		mkdirSync(folder, { recursive: true, mode: 0o700 });
		linkOrCopy(file, join(folder, hash));
		return true;
	}

	async function take(file: string): Promise<Version> {
		const stats = lstatSync(file);
		if (!stats.isFile() || stats.size > MAX_FILE_BYTES) return save(file);
		const hash = await hashOfFile(file);
		linkOrCopy(file, join(folder, hash));
		written += stats.size;
		return { id: `file:${hash}`, mode: stats.mode & 0o777 };
	}

	return {
		take,
		pathOf: (version) => join(folder, hashOf(version) ?? "none"),
		save,
		saveBytes,
		adopt,
		bytesWritten: () => written,
		temporaryPath,
	};
}
