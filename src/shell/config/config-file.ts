import { accessSync, constants, existsSync, mkdirSync, statSync } from "node:fs";
import { dirname } from "node:path";
import * as E from "fp-ts/lib/Either.js";
import type { Setting } from "../../core/config/config.ts";
import { CONFIG_TOO_LARGE, configInFile, editConfig, MAX_CONFIG_BYTES } from "../../core/config/config-text.ts";
import { errorText } from "../../core/text.ts";
import { readText, realPath } from "../paths.ts";
import { processWide } from "../process-wide.ts";
import type { ConfigSource } from "./config-source.ts";

function textIn(file: string): string {
	const stats = statSync(file, { throwIfNoEntry: false });
	if (!stats) return "";
	if (stats.size > MAX_CONFIG_BYTES) throw new Error(CONFIG_TOO_LARGE);
	return readText(file);
}

async function save(file: string, setting: Setting): Promise<void> {
	const [{ lock }, { default: writeAtomically }] = await Promise.all([
		import("proper-lockfile"),
		import("write-file-atomic"),
	]);
	mkdirSync(dirname(file), { recursive: true });
	// A rename would replace a file that the user has made read-only.
	accessSync(existsSync(file) ? file : dirname(file), constants.W_OK);
	accessSync(dirname(file), constants.W_OK);
	const retries = { retries: 100, minTimeout: 10, maxTimeout: 100, randomize: true };
	const release = await lock(file, { realpath: false, stale: 5000, retries, onCompromised: () => {} });
	try {
		const edited = editConfig(textIn(file), setting);
		if (E.isLeft(edited)) throw new Error(edited.left);
		await writeAtomically(file, edited.right);
	} finally {
		await release();
	}
}

export function configFile(file: string): ConfigSource {
	const unsaved = processWide<Record<string, ConfigSource["held"]>>("unsaved", () => ({}));
	unsaved[file] ??= new Map();
	return {
		held: unsaved[file],
		load: () =>
			configInFile(
				file,
				E.tryCatch(() => textIn(file), errorText),
			),
		save: (setting) =>
			save(realPath(file), setting).catch((error) => {
				throw new Error(`${file}: ${errorText(error)}`);
			}),
	};
}
