import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { call, scene, steps } from "../../support/scene.ts";

export const worker = (...replies) => ({ agent: "worker", task: steps(...replies) });
export const edit = (path, oldText, newText) => call("edit", { path, edits: [{ oldText, newText }] });
export const read = (path) => call("read", { path });
/** A command that waits for a file beside the project, from wherever it runs. After a kill, it ends with its test. */
export const waitFor = (file) => `until [ -e "$HOME/${file}" ] || [ ! -d "$HOME" ]; do sleep 0.02; done`;
export const signal = (file) => `touch "$HOME/${file}"`;
export const COMMIT = "git -c user.name=t -c user.email=t@example.com commit -q";

export const receipts = ({ text }) =>
	[...text.matchAll(/<receipt>\n(.*?)\n<\/receipt>/gs)].map(([, receipt]) => receipt);
export const receipt = (result) => receipts(result)[0];
export const shell = ({ cwd }, script) => execFileSync("sh", ["-c", script], { cwd, encoding: "utf8" });

/** Every folder, and every file with its kind, mode, link and checksum. */
export const treeOf = (box) =>
	shell(box, "find . -name .git -prune -o -type d -print -o -printf '%p %y %m %l\\n' -type f -exec cksum {} + | sort");
export const gitFiles = (box) => shell(box, "find .git -type f -printf '%p %s %T@\\n' | sort");

export const LINES = "1\n2\n3\n4\n5\n6\n7\n8\n9\n";
export const numbered = (count, name, content = (index) => `${index}\n`) =>
	Object.fromEntries(Array.from({ length: count }, (_, index) => [name(index), content(index)]));

/** Enough files that git's own objects stand in for the unchanged ones. */
export const MANY_FILES = numbered(2001, (index) => `many/${index % 20}/${index}`);

export function conversationsOf({ agentDir }) {
	const folder = join(agentDir, "orchestrator/conversations");
	return readdirSync(folder)
		.filter((name) => name !== ".gitignore")
		.map((name) => join(folder, name));
}

/** A scene whose user says yes to every question. */
export async function folder({ files, ...options } = {}) {
	const dialogs = [];
	const box = await scene({
		files: { "a.txt": "one\ntwo\n", "b.txt": "bee\n", ...files },
		onDialog: (dialog) => dialogs.push(dialog) && { confirmed: true },
		...options,
	});
	return { ...box, dialogs };
}

export async function repository(options) {
	const box = await folder(options);
	box.commitAll();
	return box;
}

export async function crash(pi) {
	pi.child.kill("SIGKILL");
	await pi.exited;
}
