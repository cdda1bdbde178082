import { describe, expect, test } from "vitest";
import { NOTHING_KNOWN, reduceAttribution } from "../../../../src/core/changes/watch/attribution.ts";
import { kindOfCall } from "../../../../src/core/changes/watch/call-kind.ts";
import { claimRefusal, NO_CLAIMS, reduceClaims } from "../../../../src/core/changes/watch/claims.ts";
import { file, step } from "../builders.ts";

const header = (id) => ({ id, startedAt: 0, prompt: 0 });
const opened = (id) => ({ type: "opened", header: header(id) });
const started = (call, run, text = "", inCopy = undefined) => ({
	type: "commandStarted",
	command: { call, run, text, inCopy, cwd: "/p" },
});
const commandEnded = (call) => ({ type: "commandEnded", call });
const sighting = (text) => [{ path: "/p/a", now: file(text) }];
const seen = (text, more = {}) => ({ type: "seen", at: 0, files: sighting(text), ...more });
const editStarted = (call, run) => ({ type: "editStarted", call, run, paths: ["/p/a"] });
const editEnded = (call, text, more = {}) => ({ type: "editEnded", call, at: 0, files: sighting(text), ...more });
const after = (...events) =>
	[opened("1"), opened("2"), seen("old"), ...events].reduce(reduceAttribution, NOTHING_KNOWN);
const stepsOf = (state, run = "1") => state.accounts.get(run).steps;

describe("a change that a snapshot finds", () => {
	const [sure, doubtful] = [{ doubtful: false }, { doubtful: true }];
	test.each([
		["its command alone", [started(1, "1", "make")], { author: "command", ...doubtful }],
		["its command, which names the file", [started(1, "1", "rm a")], { author: "command", ...sure }],
		["two of its commands", [started(1, "1", "rm a"), started(2, "1")], { author: "command", ...sure }],
		["two runs' commands", [started(1, "1"), started(2, "2")], { author: "unknown", ...doubtful }],
		[
			"two commands, of which its own names the file",
			[started(1, "1", "rm a"), started(2, "2")],
			{ author: "unknown", ...sure },
		],
		[
			"two commands that name the file",
			[started(1, "1", "rm a"), started(2, "2", "rm a")],
			{ author: "unknown", ...doubtful },
		],
		[
			"two commands, of which the other names the file",
			[started(1, "1"), started(2, "2", "rm a")],
			{ author: "meanwhile" },
		],
		[
			"its command, which names another file of that name",
			[started(1, "1", "rm b/a")],
			{ author: "command", ...doubtful },
		],
		[
			"two commands, of which the other names it more surely",
			[started(1, "1", "cd b; rm a"), started(2, "2", "rm a")],
			{ author: "meanwhile" },
		],
		["its command and the main agent's", [started(1, "1"), started(2, undefined)], { author: "unknown", ...doubtful }],
		["no command", [started(1, "1"), commandEnded(1)], { author: "meanwhile" }],
		[
			"its command, after another has ended",
			[started(1, "1"), started(2, "2"), commandEnded(2)],
			{ author: "command", ...doubtful },
		],
		["its command in a copy", [started(1, "1", "make", true)], { author: "meanwhile" }],
		["its command in a copy, which names the file", [started(1, "1", "rm /p/a", true)], { author: "command", ...sure }],
		[
			"its command and another in a copy",
			[started(1, "1"), started(2, "2", "", true)],
			{ author: "command", ...doubtful },
		],
		[
			"only another's command in a copy",
			[started(1, "1"), commandEnded(1), started(2, "2", "", true)],
			{ author: "meanwhile" },
		],
	])("during %s is credited accordingly", (_, events, credit) =>
		expect(stepsOf(after(...events, seen("new")))).toEqual([step("a", "old", "new", credit)]),
	);

	test("has an unknown author if the user ran a command too", () => {
		const state = after(started(1, "1"), seen("new", { withOthers: true }));
		expect(stepsOf(state)).toEqual([step("a", "old", "new", { author: "unknown", doubtful: true })]);
	});

	test.each([
		["it ran no command", [seen("new")]],
		[
			"only another's command was running",
			[started(1, "1"), commandEnded(1), started(2, "2"), started(3, "2", "", true), seen("new")],
		],
		["the file is as it was", [started(1, "1"), seen("old")]],
		["the file was not known", [started(1, "1"), seen("new", { files: [{ path: "/p/b", now: file("new") }] })]],
		[
			"another run's edit is at work on the file",
			[started(1, "1"), editStarted(2, "2"), seen("new"), editEnded(2, "new"), seen("new")],
		],
		["the user's undo wrote it", [started(1, "1"), editStarted(2, undefined), editEnded(2, "new"), seen("new")]],
	])("is nothing to a run if %s", (_, events) => expect(stepsOf(after(...events))).toEqual([]));

	test("starts from what the snapshot says that a new file held", () => {
		const files = [{ path: "/p/b", now: file("new"), was: file("committed") }];
		expect(stepsOf(after(started(1, "1"), seen("", { files })))).toMatchObject([
			step("b", "committed", "new", { author: "command" }),
		]);
	});
});

test("an edit is its run's, and later snapshots cover the file again", () => {
	const state = after(
		editStarted(1, "2"),
		editStarted(2, "1"),
		editEnded(2, "new"),
		editEnded(1, "new"),
		started(3, "1"),
		seen("newer"),
	);
	expect(stepsOf(state)).toEqual([
		step("a", "old", "new"),
		step("a", "new", "newer", { author: "command", doubtful: true }),
	]);
});

test("an edit that ends leaves other edits under way", () => {
	expect(after(editStarted(1, "1"), editStarted(2, "2"), editEnded(1, "new")).edits).toEqual([
		{ call: 2, run: "2", paths: ["/p/a"] },
	]);
});

test("an edit that a crash cut off is doubtful", () => {
	expect(stepsOf(after(editStarted(1, "1"), editEnded(1, "new", { withOthers: true })))).toEqual([
		step("a", "old", "new", { doubtful: true }),
	]);
});

test("an edit that ends after its run has closed is nobody's", () => {
	const state = after(editStarted(1, "1"), { type: "closed", run: "1" }, editEnded(1, "new"));
	expect([...state.accounts.values()]).toEqual([{ header: header("2"), steps: [], ranCommands: false }]);
});

test("a run that closes takes its calls with it", () => {
	const state = after(started(1, "1"), started(2, "2"), editStarted(3, "1"), editStarted(4, "2"), {
		type: "closed",
		run: "1",
	});
	expect([...state.commands, ...state.edits].map(({ call }) => call)).toEqual([2, 4]);
});

test("a sighting of single files keeps what the last snapshot passed over", () => {
	expect(after(seen("old", { passedOver: ["/p/big"] }), seen("old")).passedOver).toEqual(["/p/big"]);
});

test("filling a copy replaces its run's steps, and what it writes is no change", () => {
	const filled = { type: "filled", run: "1", files: sighting("merged"), passedOver: [], steps: [step("b", "1", "2")] };
	expect(stepsOf(after(started(1, "1"), seen("new"), filled, seen("merged")))).toEqual([step("b", "1", "2")]);
});

describe("a move in the repository", () => {
	const at = (head) => seen("old", { refs: { head, tips: [] } });
	const moves = (...events) =>
		[...after(...events).accounts.values()].map(({ refs }) => refs && `${refs.from.head}${refs.to.head}`);
	test.each([
		["spans the run's commands", [at("a"), started(1, "1"), at("b"), seen("old"), at("c")], ["ac", undefined]],
		[
			"goes to the command that uses git",
			[at("a"), started(1, "1"), started(2, "2", "git commit"), at("b")],
			[undefined, "ab"],
		],
		["goes to all commands if none uses git", [at("a"), started(1, "1"), started(2, "2"), at("b")], ["ab", "ab"]],
		["is not a command's in a copy", [at("a"), started(1, "1", "git commit", true), at("b")], [undefined, undefined]],
		["needs a difference", [at("a"), started(1, "1"), at("a")], [undefined, undefined]],
		["needs an earlier reading", [started(1, "1"), at("a")], [undefined, undefined]],
	])("%s", (_, events, expected) => expect(moves(...events)).toEqual(expected));
});

describe("claims", () => {
	const claims = (...events) => events.reduce(reduceClaims, NO_CLAIMS);
	const replacing = (content) => ({ path: "/p/a", content, changedAt: 5 });
	const ended = (command, at) => ({ type: "commanded", run: "1", command, at });
	const claimed = (run, name = "a") => ({ type: "claimed", run, file: name });
	const read = (run, content) => ({ type: "read", run, file: "a", content });
	const edited = (run, before, later) => ({ type: "edited", run, file: "a", path: "/p/a", before, after: later });
	const commandChanged = (...witnesses) => ({
		type: "commandChanged",
		run: "2",
		files: [{ file: "a", path: "/p/a", before: "old" }],
		witnesses,
	});
	const commanded = (run, command) => ({ type: "commanded", run, command });

	test("another run's file is refused", () => {
		expect(claimRefusal(claims(claimed("2")), "1", "a")).toBe(
			"Run 2 has changed this file and is still at work. Leave the file alone, do the rest, and report the change that you need there.",
		);
	});

	test.each([
		["one file", { run: "1", file: "a" }, ["b", "c"]],
		["all of a run's files", { run: "1" }, ["c"]],
		["no file of another run", { run: "1", file: "c" }, ["a", "b", "c"]],
	])("a release frees %s", (_, release, held) => {
		const state = claims(claimed("1"), claimed("1", "b"), claimed("2", "c"), { type: "released", ...release });
		expect([...state.holders.keys()]).toEqual(held);
	});

	test.each([
		["it has changed since the run read it", [read("1", "old")]],
		[
			"the run has edited another part since",
			[read("1", "old"), edited("2", "old", "theirs"), edited("1", "theirs", "now")],
		],
		[
			"the run's command showed it before another's edit",
			[commanded("1", "cat a"), commanded("1", "ls"), edited("2", "old", "now")],
		],
		["the run's command showed it before another's command changed it", [commanded("1", "cat a"), commandChanged("1")]],
		["the run wrote it before another's edit", [edited("1", "absent", "old"), edited("2", "old", "now")]],
		["its command showed it before it changed", [ended("cat a", 4), ended("ls", 6)]],
		["it changed after the run's own edit", [{ ...edited("1", "absent", "old"), at: 4 }]],
		["the reads of the run that it continues are forgotten", [{ type: "opened", run: "1", continues: "0", since: 4 }]],
		["the run that it continues read it", [read("0", "old"), { type: "opened", run: "1", continues: "0" }]],
	])("a whole write is refused if %s", (_, events) =>
		expect(claimRefusal(claims(...events), "1", "a", replacing("now"))).toBe(
			"This file has changed since you read it, and writing it whole would erase that change. Read it again first.",
		),
	);

	test.each([
		["the file is the run's own", [claimed("1")], "now"],
		["it never saw the file", [commanded("1", "ls"), edited("2", "old", "now")], "now"],
		["it has read it again", [read("1", "old"), read("1", "now")], "now"],
		["its own edit changed it", [read("1", "old"), edited("1", "old", "now")], "now"],
		["it has read it since its command", [commanded("1", "cat a"), read("1", "now"), edited("2", "old", "now")], "now"],
		["it wrote the file, and only its own command changed it", [edited("1", "absent", "old")], "now"],
		["it was not at work when a command changed it", [commanded("1", "cat a"), commandChanged("3")], "now"],
		["its latest command on it has ended since it changed", [ended("cat a", 4), ended("cat a", 5)], "now"],
		["it is older than the forgotten run", [{ type: "opened", run: "1", continues: "0", since: 5 }], "now"],
		["the file is gone", [read("1", "old")], "absent"],
		["only a part is replaced", [read("1", "old")], undefined],
		["an earlier run with its id read it", [read("1", "old"), { type: "opened", run: "1" }], "now"],
	])("a change is allowed if %s", (_, events, replaced) =>
		expect(claimRefusal(claims(...events), "1", "a", replaced && replacing(replaced))).toBeUndefined(),
	);

	test("only the 300 runs that were last active are remembered", () => {
		const opens = Array.from({ length: 300 }, (_, run) => ({ type: "opened", run: String(run) }));
		const { readers } = claims(...opens, read("0", "old"), { type: "opened", run: "new" });
		expect(["0", "1", "2"].filter((run) => readers.has(run))).toEqual(["0", "2"]);
	});
});

test.each([
	[{ name: "read" }, { path: "a" }, { reads: "a" }],
	[{ name: "grep" }, { path: "a" }, {}],
	[{ name: "bash", builtin: true }, { command: "ls" }, { command: "ls", mayActElsewhere: false }],
	[{ name: "bash" }, {}, { command: "", mayActElsewhere: true }],
	[{ name: "edit" }, { path: "a" }, { edits: "a", overwrites: false, mustWrite: true }],
	[{ name: "write" }, { path: "a", content: "" }, { edits: "a", overwrites: true, mustWrite: true }],
	[{ name: "patch" }, { path: "a" }, { edits: "a", overwrites: false, command: '{"path":"a"}' }],
	[{ name: "patch" }, { path: "" }, { command: '{"path":""}' }],
	[{ name: "deploy" }, undefined, { command: "{}" }],
])("a call of %j with %j is watched as %j", (tool, args, kind) => expect(kindOfCall(tool, args)).toEqual(kind));
