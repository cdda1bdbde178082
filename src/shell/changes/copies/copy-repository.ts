import { appendFile, cp, mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { type Pair, repositoryParts } from "../../../core/changes/copies/filling.ts";
import type { Baseline } from "../../../core/changes/watch/baseline.ts";
import { COPY_CONFIG } from "../../../core/changes/watch/git-input.ts";
import { git } from "../git.ts";
import { namesIn, remove } from "../store/folders.ts";
import { borrow, copyIfThere, layoutOf } from "../watch/own-git-folder.ts";
import { isRepository } from "../watch/repository.ts";

/** Writes the files that a baseline stands for into a new copy, and gives the copy's own baseline. */
export async function checkOut(baseline: Baseline, root: string, gitDir: string): Promise<Baseline> {
	await cp(baseline.gitDir, gitDir, {
		recursive: true,
		preserveTimestamps: true,
		filter: (path) => !path.endsWith(".lock"),
	});
	if (baseline.borrows)
		await git(root, ["checkout-index", "--all", "--force", "--index"], { gitDir, timeoutSeconds: 600 });
	return { ...baseline, gitDir };
}

/** Gives the copy a repository of its own, with the user's branches, index, settings and hooks as they are now. */
export async function copyRepository({ root, original }: Pair): Promise<void> {
	const gitDir = join(root, ".git");
	// Without this, git in a copy that has no repository would find one that pi's own folder lies in.
	await writeFile(join(dirname(root), ".git"), "gitdir: no-repository\n");
	await remove(gitDir);
	const layout = isRepository(original) ? await layoutOf(original).catch(() => undefined) : undefined;
	if (!layout) return;
	await mkdir(join(gitDir, "refs"), { recursive: true });
	const parts = repositoryParts(namesIn(join(layout.common, "hooks")));
	await Promise.all([
		...parts.map((part) => copyIfThere(join(layout.common, part), join(gitDir, part))),
		copyIfThere(join(layout.own, "HEAD"), join(gitDir, "HEAD")),
		borrow(layout, gitDir),
	]);
	await appendFile(join(gitDir, "config"), COPY_CONFIG);
}
