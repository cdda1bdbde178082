// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are Bash expansions
import * as parser from "unbash";
import { expect, test } from "vitest";
import { readCommandLine } from "../../../../src/core/agents/rules/command-line.ts";

const read = (source) => readCommandLine(source, parser);
const show = ({ assignments, words, indirect }) =>
	`${indirect ? "> " : ""}${[...assignments, ...words.map(({ value }) => value)].join(" ")}`;

test.each([
	["A=1 2>log make", ["A=1 make"]],
	["A=1", ["A=1"]],
	["export A=1", ["export A=1"]],
	["A=1 env make", ["A=1 env make", "> make"]],
	["find . -exec wc", ["find . -exec wc", "> wc"]],
	["echo -exec wc", ["echo -exec wc"]],
	["sh -c make first second", ["sh -c make first second", "> make"]],
	["bash -o pipefail -ce -x make", ["bash -o pipefail -ce -x make", "> make"]],
	["sh build.sh", ["sh build.sh"]],
	["sh my-c make", ["sh my-c make"]],
	["sh -c.sh make", ["sh -c.sh make"]],
])("%j runs %j", (source, expected) => {
	expect(read(source).commands.map(show)).toEqual(expected);
});

test("a runner's command may start at any of its first twelve words", () => {
	expect(read(`env${" a".repeat(20)}`).commands).toHaveLength(13);
});

test.each([
	['"plain"text', undefined],
	["a'b'\"c$X\"d", "abc"],
	["$X/a", ""],
])("of the word %s, the start %j is known", (word, expected) => {
	expect(read(`echo ${word}`).commands[0].words[1].knownStart).toBe(expected);
});

test.each([
	["sh", ["what sh would run"]],
	["sh -ex", ["what sh would run"]],
	["sh run-all", []],
	["sh -x.sh", []],
	["eval ls $ARGS", ["what eval would run"]],
	["env $TOOL", ["what env would run"]],
	["$TOOL", ["which program $TOOL names"]],
	["echo 'open", [expect.stringMatching(/^its syntax \(.+\)$/)]],
])("%j leaves the doubts %j", (source, expected) => {
	expect(read(source).doubts).toEqual(expected);
});

test("a command line is read up to 100,000 characters", () => {
	expect(read("a".repeat(100_000)).doubts).toEqual([]);
	expect(read("a".repeat(100_001)).doubts).toEqual(["a command of over 100000 characters"]);
});

test.each([
	["ls >&12", []],
	["ls >2", ["2"]],
	["ls >&log1", ["log1"]],
	["ls >&1log", ["1log"]],
	["ls >a/dev/null", ["a/dev/null"]],
	["ls >/dev/nullable", ["/dev/nullable"]],
])("%j writes to %j", (source, expected) => {
	expect(read(source).redirections.map(({ target }) => target.value)).toEqual(expected);
});

test.each([
	["for myPATH in a; do ls; done", "for myPATH in a; do ls; done"],
	["for PATHs in a; do ls; done", "for PATHs in a; do ls; done"],
	["ls ${A:-${B}}", "${A:-${B}}"],
])("%j may change what a command does", (source, expected) => {
	expect(read(source).constructs[0]).toBe(expected);
});
