import { expect, test } from "vitest";
import {
	baselineConfig,
	COPY_CONFIG,
	convertsAllLineEnds,
	gitEnvironment,
	gitFailed,
	gitSettings,
	gitTimedOut,
	NO_CONVERSIONS,
	newCommitsQuery,
	STATUS_ARGUMENTS,
	unsharedCommits,
	WITH_ANY_CONVERSION,
	WITH_FILTER,
	withLineEnds,
} from "../../../../src/core/changes/watch/git-input.ts";

const NO_SETTINGS = { GIT_CONFIG_NOSYSTEM: "1", GIT_ATTR_NOSYSTEM: "1", GIT_CONFIG_GLOBAL: "NUL" };

test.each([
	[{ asUser: true }, { GIT_OPTIONAL_LOCKS: "0" }],
	[{}, { ...NO_SETTINGS, GIT_DIR: "NUL" }],
	[{ gitDir: "/g" }, { ...NO_SETTINGS, GIT_DIR: "/g", GIT_WORK_TREE: "/p" }],
	[{ indexFile: "/i" }, { ...NO_SETTINGS, GIT_DIR: "NUL", GIT_INDEX_FILE: "/i" }],
])("git with %j inherits none of its own variables", (options, expected) => {
	const outer = { MY_GIT_X: "1", GIT_INDEX_FILE: "i", git_dir: "d" };
	expect(gitEnvironment(outer, { cwd: "/p", ...options }, "NUL")).toEqual({ MY_GIT_X: "1", ...expected });
});

test("git lists every name as it is, with no monitor and none of the user's global files", () => {
	expect(gitSettings("NUL").join(" ")).toBe(
		"-c core.fsmonitor=false -c core.quotePath=false -c core.longPaths=true -c core.excludesFile= -c core.attributesFile=NUL",
	);
	expect(STATUS_ARGUMENTS.join(" ")).toBe(
		"status --porcelain -z -uall --ignored=matching --ignore-submodules=all --no-renames",
	);
});

test("a failure names git's command", () => {
	expect(gitTimedOut(["status", "-z"], 20)).toBe("git status took over 20 s");
	expect(gitFailed(["status", "-z"], "bad index")).toBe("git status failed: bad index");
});

test("any value of autocrlf but false converts line ends", () => {
	expect(["", "false\n", "true\n", "input\n"].filter(convertsAllLineEnds)).toEqual(["true\n", "input\n"]);
});

test("converted files are found by their attributes", () => {
	expect(WITH_FILTER).toBe(":(exclude,attr:!filter !ident !working-tree-encoding)");
	expect(WITH_ANY_CONVERSION).toBe(":(exclude,attr:!text !eol !crlf !filter !ident !working-tree-encoding)");
	expect(withLineEnds(true)).toEqual([":(exclude,attr:-text)"]);
	expect(withLineEnds(false)).toEqual([":(exclude,attr:-text)", ":(exclude,attr:!text !eol !crlf)"]);
});

test("our own git folders convert nothing and collect no garbage", () => {
	expect(NO_CONVERSIONS).toBe("* -text !eol !crlf !filter !ident !working-tree-encoding\n");
	expect(baselineConfig("sha256", false)).toBe(
		"[core]\nrepositoryFormatVersion = 1\nfileMode = false\n[extensions]\nobjectFormat = sha256\n",
	);
	expect(COPY_CONFIG).toBe("\n[core]\nbare = false\nworktree = ..\nfsmonitor = false\n[gc]\nauto = 0\n");
});

test("new commits are those that no earlier tip reaches", () => {
	expect(newCommitsQuery({ from: { tips: ["a"] }, to: { head: "h", tips: ["b"] } }, 5999)).toEqual({
		args: ["rev-list", "--reverse", "--encoding=UTF-8", "--max-age=5", "--format=%x00%H %s", "--stdin"],
		input: "h\nb\n^a\n",
	});
});

test("a copy's own commits are those that no name of the project reaches", () => {
	const everything = { head: "h", stash: "s", tips: ["t"] };
	expect(unsharedCommits(everything, { tips: [] })).toEqual({
		range: ["--ignore-missing", "--stdin", "--branches", "HEAD", "refs/stash", "--not", "--remotes"],
		known: "",
	});
	expect(unsharedCommits({ tips: [] }, everything)).toEqual({
		range: ["--ignore-missing", "--stdin", "--branches", "--not", "--remotes"],
		known: "^h\n^s\n^t\n",
	});
});
