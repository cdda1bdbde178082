import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { bash, steps, until, write } from "../../support/scene.ts";
import {
	conversationsOf,
	crash,
	edit,
	folder,
	MANY_FILES,
	numbered,
	repository,
	shell,
	signal,
	treeOf,
	waitFor,
	worker,
} from "./project.ts";

const FILES = { "src/usual": "1\n", "src/secret": "2\n", "src/shared": "3\n", "src/keys/a/b/c/d/e/f/key": "4\n" };
const MODES = "chmod 600 src/secret; chmod 664 src/shared; chmod 700 src/keys";

async function withModes(more) {
	const box = await repository({ files: { ...more, ...FILES, "../clean.sh": "rm -r src\n" } });
	shell(box, MODES);
	return box;
}

test("among over 10,000 files, a deleted one comes back with its mode", async () => {
	const box = await withModes(numbered(10_001, (index) => `many/${index % 20}/${index}-${"long".repeat(12)}`));
	const source = { cwd: join(box.cwd, "src") };
	const modes = () => shell(source, "find . -printf '%p %m\\n' | sort");
	const before = modes();
	const pi = box.start();
	const stored = `"$HOME"/agent/orchestrator/conversations/*/*/*/modes.jsonl`;
	const isRead = `until [ "$(grep -so /project/src/ ${stored} | wc -l)" = 11 ]; do sleep 0.05; done`;
	const commands = [
		["rm -r src"],
		["cd src && rm s* && mv usual keys"],
		["git ls-files | grep ^sr. | xargs rm"],
		["chmod 644 src/secret"],
		[isRead, "sh ../clean.sh"],
	];
	for (const scripts of commands) {
		await pi.work(...scripts.map((script) => bash(script)));
		await pi.command("/fleet undo");
		expect(modes(), scripts.at(-1)).toBe(before);
		expect(box.dialogs.at(-1).message).not.toContain("its mode was not seen");
	}
}, 120_000);

test("the modes that were read before a command outlast a crash", async () => {
	const box = await withModes(MANY_FILES);
	const before = treeOf(box);
	const first = box.start();
	await first.delegate({ ...worker(bash(`sh ../clean.sh; ${signal("done")}; ${waitFor("go")}`)), background: true });
	await until(() => box.exists("../done"));
	await crash(first);
	box.write({ "../go": "" });
	await box.start("--continue").command("/fleet undo 1");
	expect(treeOf(box)).toBe(before);
});

test("a file whose mode was lost comes back private, and the question says so", async () => {
	const box = await withModes(MANY_FILES);
	const first = box.start();
	await first.delegate({ ...worker(bash(`sh ../clean.sh; ${signal("done")}; ${waitFor("go")}`)), background: true });
	await until(() => box.exists("../done"));
	await crash(first);
	box.write({ "../go": "" });
	shell(box, `rm ${conversationsOf(box)[0]}/*/*/modes.jsonl`);
	await box.start("--continue").command("/fleet undo 1");
	expect(box.dialogs[0].message).toMatch(/^src\/usual .* its mode was not seen, so it comes back private$/m);
	expect(shell(box, "stat -c %a src src/usual src/secret")).toBe("700\n600\n600\n");
});

describe("an empty folder", () => {
	test.each(["mv a.txt empty", "mv dir empty", "mv dir/in empty", "mv dir/in top"])(
		"is as it was after the undo and the redo of %s",
		async (command) => {
			const box = await folder({ files: { "dir/in": "in\n" } });
			shell(box, "mkdir empty");
			const before = treeOf(box);
			const pi = box.start();
			await pi.work(bash(command));
			const after = treeOf(box);
			await pi.command("/fleet undo");
			expect(treeOf(box)).toBe(before);
			await pi.command("/fleet redo");
			expect(treeOf(box)).toBe(after);
		},
	);
});

test("a file that the user has made private while another run is live stays private", async () => {
	const box = await repository({ files: { ...MANY_FILES, secret: "1\n", "../add.sh": "echo 2 >> secret" } });
	const pi = box.start();
	await pi.delegate({ ...worker(bash(`${signal("started")}; ${waitFor("go")}`)), background: true });
	await until(() => box.exists("../started"));
	shell(box, "chmod 600 secret");
	await pi.work(bash("sh ../add.sh"));
	await pi.command("/fleet undo 2");
	expect(shell(box, "cat secret; stat -c %a secret")).toBe("1\n600\n");
});

describe.each([
	["small", {}],
	["large", MANY_FILES],
])("in a %s repository", (_, more) => {
	async function withSource() {
		const files = { ...more, "src/secret": "1\n", "src/keys/key": "2\n", "pub/a": "a\n", "../clean.sh": "rm -r src" };
		const box = await repository({ files });
		box.write({ "src/notes/untracked": "3\n" });
		return box;
	}
	const modesIn = (box) => shell(box, "stat -c %a src/secret src/keys src/notes").trim().split("\n");

	test.each([
		["between two runs", "true", false],
		["while another run is live", waitFor("go"), true],
	])("what the user makes private %s comes back private", async (_, rest, background) => {
		const box = await withSource();
		// git keeps a file's times in whole seconds.
		await sleep(1100);
		const pi = box.start();
		await pi.delegate({ ...worker(bash(`${signal("started")}; ${rest}`)), background });
		await until(() => box.exists("../started"));
		shell(box, "chmod 600 src/secret; chmod 700 src/keys src/notes");
		await pi.work(bash("sh ../clean.sh"));
		await pi.command("/fleet undo 2");
		expect(modesIn(box)).toEqual(["600", "700", "700"]);
	});

	test.each([
		["by a script", "sh ../clean.sh"],
		["by name", "rm -r src/keys src/notes src/secret"],
	])("what a run opens up and then deletes %s comes back private", async (_, removal) => {
		const box = await withSource();
		shell(box, "chmod 600 src/secret; chmod 700 src/keys src/notes");
		const pi = box.start();
		await pi.work(bash("chmod 777 src/keys src/notes; chmod 666 src/secret"), bash(removal));
		await pi.command("/fleet undo");
		expect(modesIn(box)).toEqual(["600", "700", "700"]);
	});

	const PRIVATE_FOLDERS = "chmod 700 src/keys src/notes";
	test.each([
		[
			"a folder that was private for a while",
			"true",
			["chmod 700 src/keys", "chmod 755 src/keys", "rm -r src"],
			"644 755 755",
		],
		[
			"a file that was private for a while",
			"true",
			["chmod 600 src/sec*", "chmod 644 src/sec*", "echo 2 | tee -a src/sec*"],
			"644 755 755",
		],
		["a file that the run made private", "true", ["chmod 600 src/sec*", "sh ../clean.sh"], "644 755 755"],
		["a chmod alone", "true", ["chmod 640 src/sec*"], "644 755 755"],
		["folders that were opened with their files", PRIVATE_FOLDERS, ["chmod -R a+rX src", "rm -r src"], "644 700 700"],
		[
			"a folder that goes with its last file",
			PRIVATE_FOLDERS,
			["chmod 755 src/keys", "git rm src/keys/key"],
			"644 700 700",
		],
		[
			"folders that were made again",
			PRIVATE_FOLDERS,
			["rm -r src && mkdir -p src/keys src/notes && echo new > src/notes/untracked"],
			"644 700 700",
		],
		[
			"a folder in whose place another was moved",
			"chmod 700 src/keys",
			["mv src/keys old && mv src/notes src/keys"],
			"644 700 755",
		],
	])("undo gives the old modes to %s", async (_, before, commands, modes) => {
		const box = await withSource();
		shell(box, before);
		await sleep(1100);
		const pi = box.start();
		await pi.work(...commands.map((command) => bash(command)));
		await pi.command("/fleet undo");
		expect(modesIn(box).join(" ")).toBe(modes);
	});

	test("a folder that the user makes private between a run's edit and its deletion comes back private", async () => {
		const box = await withSource();
		const pi = box.start();
		const waiting = bash(`${signal("started")}; ${waitFor("go")}`);
		const working = pi.work(edit("src/keys/key", "2", "two"), waiting, bash("sh ../clean.sh"));
		await until(() => box.exists("../started"));
		shell(box, "chmod 700 src/keys; touch ../go");
		await working;
		await pi.command("/fleet undo");
		expect(modesIn(box)).toEqual(["644", "700", "755"]);
	});

	test.each([
		["mv src/keys/key src/keys/old", "src/keys"],
		["mv src/keys moved", "moved"],
		["mv src/notes moved", "moved"],
		["chmod 700 made", "made"],
		["rm -r pub && mkdir -m 700 pub && echo 5 > pub/token", "pub"],
		["rm -r pub && mv src/keys pub", "pub"],
	])("a merge of %s leaves the folder private", async (command, folder) => {
		const box = await withSource();
		shell(box, PRIVATE_FOLDERS);
		await box.start().delegate({ ...worker(write("made/token", "4\n"), bash(command)), isolate: "merge" });
		expect(shell(box, `stat -c %a ${folder}`)).toBe("700\n");
	});

	test("a copy has the mode that the user has given a file while another run is live", async () => {
		const box = await withSource();
		await sleep(1100);
		const pi = box.start();
		await pi.delegate({ ...worker(bash(`${signal("started")}; ${waitFor("go")}`)), background: true });
		await until(() => box.exists("../started"));
		shell(box, "chmod 600 src/secret");
		await pi.delegate({ ...worker(bash("mv src/secret moved")), isolate: "merge" });
		expect(shell(box, "stat -c %a moved")).toBe("600\n");
	});

	test.each(["755", "700"])("a folder that holds only links comes back with its mode, %s", async (mode) => {
		const box = await repository({ files: { ...more, "../clean.sh": "rm -r links" } });
		shell(box, `mkdir -m ${mode} links; ln -s ../a.txt links/a`);
		box.commitAll();
		const pi = box.start();
		await pi.work(bash("sh ../clean.sh"));
		await pi.command("/fleet undo");
		expect(shell(box, "stat -c %a links")).toBe(`${mode}\n`);
	});
});

test.each(["mv pkg renamed", "mv lib lib.bak && mkdir lib", "mv lib new && mkdir lib && echo shim > lib/shim"])(
	"undoing %s leaves no empty folder",
	async (command) => {
		const files = { "pkg/__init__.py": "", "pkg/sub/deep/__init__.py": "", "lib/a": "a\n" };
		const box = await repository({ files });
		const pi = box.start();
		await pi.work(bash(command));
		await pi.command("/fleet undo");
		expect(shell(box, "find . -name .git -prune -o -type d -empty -print")).toBe("");
	},
);

test("held work keeps its private folder in a copy that another run has used since", async () => {
	const box = await repository();
	const pi = box.start();
	await pi.delegate({ ...worker(bash("mkdir -m 700 made; echo a > made/token")), isolate: "hold" });
	await pi.delegate({ ...worker(bash("mkdir made; echo b > made/token")), isolate: "hold" });
	await pi.delegate({ run: "1", task: steps(bash("echo three >> a.txt")) });
	await pi.command("/fleet apply 3");
	expect(shell(box, "stat -c %a made; cat made/token")).toBe("700\na\n");
});

test("undo leaves the mode of a folder that the user has made since the run", async () => {
	const box = await repository({ files: { "site/old": "1\n" } });
	shell(box, "chmod 700 site");
	const pi = box.start();
	await pi.work(bash("rm -r site"));
	shell(box, "sleep 0.05; mkdir -m 755 site");
	await pi.command("/fleet undo");
	expect(shell(box, "stat -c %a site; ls site")).toBe("755\nold\n");
});

test("the question names a mode that undo would change", async () => {
	const box = await repository();
	const pi = box.start();
	await pi.work(bash("chmod 600 a.txt"));
	await pi.command("/fleet undo");
	expect(box.dialogs[0].message).toMatch(/^a\.txt .*mode 600 → 644$/m);
});
