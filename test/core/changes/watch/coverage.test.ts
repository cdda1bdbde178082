import { describe, expect, test } from "vitest";
import { isPruningDue, overBudget } from "../../../../src/core/changes/store/retention.ts";
import {
	chooseSaved,
	crowdedFolders,
	FULL_ROOM,
	generatedFolderOf,
	isPiFile,
	MB,
} from "../../../../src/core/changes/watch/coverage.ts";
import {
	parseCommits,
	parseConverted,
	parseIndex,
	parseLineCounts,
	parseRefs,
	parseStatus,
} from "../../../../src/core/changes/watch/git-output.ts";

describe("room", () => {
	const data = (size) => ({ size, tracked: false });
	const tracked = (size) => ({ size, tracked: true });
	const NO_ROOM = { tracked: 0, data: 0 };
	test.each([
		[
			"nothing over 16 MB",
			[data(16 * MB + 1), tracked(16 * MB)],
			FULL_ROOM,
			[16 * MB],
			{ tracked: 240 * MB, data: 128 * MB },
		],
		[
			"the smallest data first",
			[data(3 * MB), data(2 * MB), data(MB)],
			{ tracked: 0, data: 4 * MB },
			[MB, 2 * MB],
			{ tracked: 0, data: MB },
		],
		["tracked source files with no room", [tracked(MB), tracked(MB + 1)], NO_ROOM, [MB], { tracked: 0, data: 2 * MB }],
		["2 MB of new files with no room", [data(MB), data(MB), data(MB)], NO_ROOM, [MB, MB], NO_ROOM],
	])("a snapshot saves %s", (_, files, room, sizes, left) => {
		const chosen = chooseSaved(files, room);
		expect([...chosen.saved].map(({ size }) => size)).toEqual(sizes);
		expect(chosen.room).toEqual(left);
	});
});

test.each(["node_modules", ".venv", "venv", "__pycache__", ".tox", ".gradle", ".cache"])(
	"%s counts as ignored",
	(name) => expect(generatedFolderOf(`a/${name}/b/${name}/c`)).toBe(`a/${name}`),
);

describe("crowded folders", () => {
	const filesIn = (folder, count) => Array.from({ length: count }, (_, index) => `${folder}/${index}`);
	test("there are none up to the limit", () => expect(crowdedFolders(filesIn("data", 20_000))).toEqual([]));
	test("past it, the deepest large ones are passed over", () => {
		const names = [...filesIn("src/data", 10_000), ...filesIn("src/code", 5000), ...filesIn("out", 5001)];
		expect(crowdedFolders(names)).toEqual(["src/data", "out"]);
	});
});

test.each([
	[{ agentDir: "/p/.pi" }, "/p/.pi/settings.json", true],
	[{ agentDir: "/p/.pi" }, "/p/src/sessions/a", false],
	[{ agentDir: "/p" }, "/p/sessions/x/a.jsonl", true],
	[{ agentDir: "/p" }, "/p/auth.json", true],
	[{ agentDir: "/p" }, "/p/auth.json.lock", true],
	[{ agentDir: "/p" }, "/p/orchestrator.json", false],
	[{ agentDir: "/p" }, "/p/extensions/sessions/a", false],
	[{ agentDir: "/" }, "/p/a", false],
	[{ storage: "/p/undo" }, "/p/undo/a", true],
	[{ storage: "/p/.." }, "/p/a", false],
	[{ sessionDir: "/p" }, "/p/talk.jsonl", true],
	[{ sessionDir: "/p" }, "/p/talk.jsonl.ts", false],
	[{ sessionDir: "/p" }, "/p/data/rows.jsonl", false],
	[{ sessionDir: "/p/s" }, "/p/s/orchestrator", true],
	[{ sessionDir: "/p/s" }, "/p/s/orchestrator/id/1.jsonl", true],
	[{ sessionDir: "/p/s" }, "/p/s/orchestrator.ts", false],
	[{ sessionDir: "/p/s" }, "/p/t/talk.jsonl", false],
])("with %j, %s is pi's own: %s", (places, path, expected) =>
	expect(isPiFile({ agentDir: "/agent", storage: "/agent/data", ...places }, "/p", path)).toBe(expected),
);

describe("pruning", () => {
	const stored = (savedAt, megabytes, held = false) => ({ savedAt, bytes: megabytes * MB, held });
	const pruned = (...all) => overBudget(all).map(({ savedAt }) => savedAt);
	test("drops the oldest past 1 GB", () => expect(pruned(stored(1, 1), stored(3, 1000), stored(2, 24))).toEqual([1]));
	test("keeps the newest, however large", () => expect(pruned(stored(1, 2000))).toEqual([]));
	test("neither drops nor counts held work", () =>
		expect(pruned(stored(3, 1), stored(2, 2000, true), stored(1, 1))).toEqual([]));
	test("drops the oldest past 2,000", () =>
		expect(pruned(...Array.from({ length: 2001 }, (_, at) => stored(at, 0)))).toEqual([0]));
	test.each([
		[64 * MB, 1, true],
		[1, 125, true],
		[64 * MB - 1, 124, false],
	])("after %i bytes in %i checkpoints is due: %s", (bytes, count, due) =>
		expect(isPruningDue(bytes, count)).toBe(due),
	);
});

describe("git's output", () => {
	test("gives the branch, the stash and every tip", () => {
		const refs = parseRefs(" aa refs/heads/main\n*bb refs/heads/fix/cart\n cc refs/stash\n");
		expect(refs).toEqual({ branch: "fix/cart", head: "bb", stash: "cc", tips: ["aa", "bb"] });
	});

	test("gives no branch where HEAD is detached", () =>
		expect(parseRefs(" aa refs/heads/main\n")).toEqual({ tips: ["aa"] }));

	test("gives commits with short hashes", () => {
		const commits = parseCommits("commit 0123456789\n\x000123456789 Fix it\ncommit ab\n\0ab \n");
		expect(commits).toEqual([
			{ hash: "0123456", subject: "Fix it" },
			{ hash: "ab", subject: "" },
		]);
	});

	test("gives only the status of the work tree", () => {
		const status = parseStatus(" M a b\0A  staged\0AD gone\0?? new\nline\0!! dist/\0");
		expect(status).toEqual({
			changed: ["a b", "gone"],
			staged: ["staged"],
			untracked: ["new\nline"],
			ignored: ["dist/"],
		});
	});

	const INDEX = "H 100644 aa 0\ta\tb\0S 100644 bb 0\tskipped\0h 100644 cc 0\tassumed\0H 160000 dd 0\tvendor\0";
	test("gives the entries of a small index", () => {
		const all = ["a\tb", "skipped", "assumed", "vendor"];
		expect(parseIndex(INDEX, 4)).toEqual({ all, submodules: ["vendor"], unchecked: ["skipped", "assumed"] });
	});
	test("does not give all entries of a large index", () => expect(parseIndex(INDEX, 3).all).toBeUndefined());

	test("gives the files whose line ends were converted", () => {
		const listing =
			"i/lf    w/crlf  attr/text eol=crlf \tdos file\0i/lf    w/lf    attr/text=auto\tsame\0i/lf    w/      attr/\tgone\0";
		expect(parseConverted(listing)).toEqual(["dos file", "gone"]);
	});

	test("gives line counts for text files, summed by name", () => {
		const rows = [
			"10\t22\t\0a/x\0b/x\0",
			"-\t-\t\0a/bin\0b/bin\0",
			"0\t3\t\0a/gone\0/dev/null\0",
			"4\t1\t\0/dev/null\0b/x\0",
		];
		expect(Object.fromEntries(parseLineCounts(rows.join("")))).toEqual({ x: [14, 23], gone: [0, 3] });
	});
});
