import { fc, test } from "@fast-check/vitest";
import { describe, expect } from "vitest";
import { ownSteps, pathsOf } from "../../../../src/core/changes/file-step.ts";
import {
	arrivals,
	causeOf,
	emptiedFolderRule,
	formerFolderModes,
	inWritingOrder,
	isRefused,
	keepingFoldersPrivate,
	madeDuring,
	planSteps,
	stepsBack,
	withinAsked,
} from "../../../../src/core/changes/undo/restore-plan.ts";
import { ABSENT, isAbsent, unsaved } from "../../../../src/core/changes/version.ts";
import { NOTHING_KNOWN, reduceAttribution } from "../../../../src/core/changes/watch/attribution.ts";
import { file, planned, step, textOf } from "../builders.ts";

const planOne = (steps, current) => planned(planSteps(steps, new Map([["/p/a", current]])));
const LINK = { id: "link:aa", mode: 0 };
const script = (text) => file(text, { mode: 0o755 });

test("a step from a private copy of an unsaved file is taken only by the file that was copied", () => {
	const steps = [step("a", { ...unsaved("original", 0o644), stamp: "copy" }, "y")];
	expect(planOne(steps, file("x", { stamp: "original" })).left).toEqual([]);
	expect(planOne(steps, file("x", { stamp: "later" })).writes).toEqual([]);
});

describe("a file", () => {
	test.each([
		["that is as the step found it takes the step", [step("a", "xx", "yx")], file("xx"), file("yx"), false],
		["that is missing is made", [step("a", null, script("x"))], ABSENT, script("x"), false],
		["is deleted whatever its mode has become", [step("a", "x", null)], script("x"), ABSENT, false],
		[
			"brings the modes of its folders",
			[step("a", null, file("x", { folderModes: [0o700] }))],
			ABSENT,
			file("x", { folderModes: [0o700] }),
			false,
		],
		["takes the step's mode", [step("a", "x", script("x"))], file("x"), script("x"), false],
		["keeps a mode that it got later", [step("a", "x", "y")], script("x"), script("y"), false],
		["becomes a link", [step("a", "x", LINK)], script("x"), LINK, false],
		["keeps a later edit elsewhere", [step("a", "xx", "yx")], file("xz"), file("yz"), true],
		[
			"keeps an edit between two steps",
			[step("a", "xxx", "yxx"), step("a", "yzx", "yzy")],
			file("xxx"),
			file("yxy"),
			true,
		],
		["skips the steps that it has taken", [step("a", "1", "2"), step("a", "2", "3")], file("2"), file("3"), false],
		[
			"needs no copy of a version in between",
			[step("a", "1", unsaved("s")), step("a", unsaved("s"), "3")],
			file("1"),
			file("3"),
			false,
		],
	])("%s", (_, steps, before, after, merged) =>
		expect(planOne(steps, before)).toEqual({ writes: [step("a", before, after, { merged })], left: [] }),
	);

	test.each([
		["has no saved copy", [step("a", "x", unsaved("s"))], file("x")],
		["is too large to save first", [step("a", unsaved("s"), null)], unsaved("s")],
		["has been deleted since", [step("a", "x", "y")], ABSENT],
		["has changed since", [step("a", "x", null)], file("z")],
		["has changed since", [step("a", null, "x")], file("z")],
		["has changed since", [step("a", "x", "y")], LINK],
		["has changed since, in the same lines", [step("a", "xx", "yx"), step("a", "yz", "yy")], file("xw")],
		["is in use", [step("a", "x", "y")], "is in use"],
	])("is left if it %s (%#)", (cause, steps, current) =>
		expect(planOne(steps, current)).toEqual({ writes: [], left: [{ path: "/p/a", cause }] }),
	);

	test.each([
		["its content and mode", file("yx")],
		["its content, and a later mode", script("yx")],
		["its change, and a later one", file("yz")],
	])("is not written if it has %s already", (_, current) =>
		expect(planOne([step("a", "xx", "yx")], current)).toEqual({ writes: [], left: [] }),
	);
});

test("a plan is in the order of its paths", () => {
	const steps = ["b", "c", "a"].map((name) => step(name, "x", "y"));
	const { writes } = planned(planSteps(steps, new Map(steps.map(({ path }) => [path, file("x")]))));
	expect(pathsOf(writes)).toEqual(["/p/a", "/p/b", "/p/c"]);
});

test("steps are taken back latest first", () => {
	const back = stepsBack([step("a", "2", "3", { at: 2 }), step("a", "1", "2", { at: 1 })]);
	expect(back).toEqual([step("a", "3", "2", { at: 2 }), step("a", "2", "1", { at: 1 })]);
});

test("deletions are written first", () => {
	expect(pathsOf(inWritingOrder([step("a", null, "x"), step("a/b", "x", null)]))).toEqual(["/p/a/b", "/p/a"]);
});

describe("folder modes", () => {
	const inFolders = (text, ...folderModes) => file(text, { folderModes });
	const modesAfter = (steps, current) => planOne(steps, current).writes[0].after.folderModes;

	test("are those from when the file was deleted, also where an edit before that is merged", () => {
		const steps = [step("a", null, inFolders("yz", 0o700)), step("a", "yx", inFolders("xx", 0o755))];
		expect(modesAfter(steps, ABSENT)).toEqual([0o700]);
	});
	test("are the step's own where a file that is there is merged", () => {
		expect(modesAfter([step("a", "xx", inFolders("yx", 0o700))], file("xz"))).toEqual([0o700]);
	});
	test("of a merged file are no more open than those that are there", () => {
		const write = step("d/e/a", null, inFolders("x", 0o750, 0o755, 0o700));
		expect(keepingFoldersPrivate(write, [undefined, 0o700, 0o755]).after).toEqual(inFolders("x", 0o750, 0o700, 0o700));
	});
	test.each([
		[900, false],
		[2000.5, true],
		[2001, false],
	])("are put right only for a folder that was made during the run (%d)", (born, expected) => {
		const steps = [step("a", "x", null, { at: 2000 }), step("b", "x", null, { at: 1500 })];
		expect(madeDuring(steps, 1000)(born)).toBe(expected);
	});
	test("were the strictest that any file below the project knows", () => {
		const writes = [
			step("d/e/a", null, inFolders("x", 0o755, 0o770, 0o700)),
			step("d/b", null, inFolders("x", 0o755, 0o700)),
			step("gone/c", "x", null),
		];
		expect(Object.fromEntries(formerFolderModes(writes, "/p"))).toEqual({ "/p/d/e": 0o755, "/p/d": 0o750 });
	});
});

describe("an emptied folder", () => {
	const writes = [step("old/dir/in/a", "moved", null), step("kept/c", "moved", "x"), step("other/d", "y", null)];
	const ruleFor = (...missing) =>
		emptiedFolderRule(
			writes,
			missing.map((missingFolders) => ({ id: file("moved").id, missingFolders })),
			1000,
		);
	const going = (rule) => ["old", "old/dir", "old/dir/in", "kept", "other"].filter((name) => rule(`/p/${name}`, 1));

	test.each([
		["was made by the run", 950, true],
		["has no birth time", 0, true],
		["is older", 949, false],
	])("that %s goes or stays", (_, born, goes) => expect(ruleFor()("/p/old", born)).toBe(goes));

	test("stays if only its file was moved into it", () => {
		expect(going(ruleFor(0))).toEqual([]);
	});
	test("goes if it was moved, and the one that it was moved into stays", () => {
		expect(going(ruleFor(2))).toEqual(["old/dir", "old/dir/in"]);
	});
	test("stays if one of two equal files says so", () => {
		expect(going(ruleFor(1, 3, 2))).toEqual(["old/dir/in"]);
	});
});

test("a file arrives if it is made with the content of one that is deleted", () => {
	const writes = [
		...[step("from", "moved", null), step("to", null, "moved"), step("edited", "x", "moved")],
		step("made", null, "x"),
	];
	expect(pathsOf(arrivals(writes))).toEqual(["/p/to"]);
});

test("a plan that is made again leaves the files that the user was not asked about", () => {
	const fresh = { writes: [step("a", "3", "1"), step("b", "2", "1")], left: [{ path: "/p/c", cause: "is busy" }] };
	expect(withinAsked(fresh, { writes: [step("a", "2", "1")], left: [] })).toEqual({
		writes: [step("a", "3", "1")],
		left: [...fresh.left, { path: "/p/b", cause: "has changed since" }],
	});
});

test.each([
	[0, 1, true],
	[1, 1, false],
	[0, 0, false],
])("a plan with %i writes and %i files left is refused: %s", (writes, left, refused) =>
	expect(isRefused({ writes: Array(writes), left: Array(left) })).toBe(refused),
);

test.each([
	["now lies behind a link", "now lies behind a link"],
	["EACCES", "cannot be written: EACCES"],
])("the error %s is told as: %s", (error, cause) => expect(causeOf(error)).toBe(cause));

describe("for any history of runs, user edits, undos and crashes", () => {
	const PATHS = ["/p/a", "/p/b"];
	const text = fc.string({ unit: fc.constantFrom("x", "y", "z"), minLength: 3, maxLength: 3 });
	const version = fc.oneof(
		{
			weight: 6,
			arbitrary: fc.tuple(text, fc.constantFrom(0o644, 0o600, 0o755)).map(([content, mode]) => file(content, { mode })),
		},
		{ weight: 1, arbitrary: fc.constant(ABSENT) },
	);
	const run = fc.constantFrom("1", "2");
	const action = fc.record({
		type: fc.constantFrom("edit", "command", "overlapping", "user", "undo", "cutOffUndo"),
		run,
		path: fc.constantFrom(...PATHS),
		version,
	});
	const history = fc.array(action, { maxLength: 14, size: "max" });

	/** A disk, the reducer that watches it, and the undos that were made. */
	function play(actions) {
		const disk = new Map(PATHS.map((path) => [path, file("xxx")]));
		const undos = [];
		const replaced = [];
		let state = NOTHING_KNOWN;
		let at = 0;
		const send = (event) => {
			const files = [...disk].map(([path, now]) => ({ path, now }));
			// The journal is JSON, and a crash has only the journal to go by.
			state = reduceAttribution(state, JSON.parse(JSON.stringify({ at: ++at, files, ...event })));
		};
		const plan = (steps) => planned(planSteps(steps, new Map(pathsOf(steps).map((path) => [path, disk.get(path)]))));
		const write = (writes) => {
			for (const { path, after } of writes) disk.set(path, after);
		};
		const replace = (path, next) => {
			if (disk.get(path).id !== next.id) replaced.push(disk.get(path));
			disk.set(path, next);
		};
		const planUndo = (...runs) => plan(stepsBack(runs.flatMap((id) => ownSteps(state.accounts.get(id).steps))));
		for (const id of ["1", "2"]) send({ type: "opened", header: { id, startedAt: 0, prompt: 0 } });
		for (const { type, run: id, path, version: next } of actions) {
			send({ type: "seen" });
			if (type === "undo" || type === "cutOffUndo") {
				const { writes } = planUndo(id);
				undos.push(writes);
				const done = type === "undo" ? writes : writes.slice(0, 1);
				for (const each of done) replace(each.path, each.after);
			} else if (type === "user") disk.set(path, next);
			else if (type === "edit") {
				send({ type: "editStarted", call: 0, run: id, paths: [path] });
				replace(path, next);
				send({ type: "editEnded", call: 0 });
			} else {
				for (const each of type === "command" ? [id] : ["1", "2"])
					send({ type: "commandStarted", command: { call: 0, run: each, text: "" } });
				replace(path, next);
				send({ type: "seen" });
				send({ type: "commandEnded", call: 0 });
			}
		}
		const steps = [...state.accounts.values()].flatMap((account) => account.steps);
		return { disk, plan, write, planUndo, replaced, stored: [...steps, ...undos.flat()] };
	}

	test.prop([history, run])("undo and then redo leave every byte and mode as it was", (actions, id) => {
		const { disk, plan, write, planUndo } = play(actions);
		const before = new Map(disk);
		const { writes } = planUndo(id);
		write(writes);
		write(plan(stepsBack(writes)).writes);
		expect(disk).toEqual(before);
	});

	test.prop([history])("whatever a run or an undo replaces is in a stored step", (actions) => {
		const { replaced, stored } = play(actions);
		const kept = stored.map(({ before }) => before.id);
		expect(replaced.filter((old) => !isAbsent(old) && !kept.includes(old.id)).map(textOf)).toEqual([]);
	});

	test.prop([history, run, fc.nat(2)])(
		"an undo that is cut off and finished ends like one that is not",
		(actions, id, done) => {
			const { disk, plan, write, planUndo } = play(actions);
			const { writes } = planUndo(id);
			const expected = new Map([...disk, ...writes.map(({ path, after }) => [path, after])]);
			write(writes.slice(0, done));
			write(plan(writes).writes);
			expect(disk).toEqual(expected);
		},
	);

	test.prop([history])("undoing all runs together gives back the first tree, if nobody else changed it", (actions) => {
		const { disk, write, planUndo } = play(
			actions.filter(({ type }) => ["edit", "command", "overlapping"].includes(type)),
		);
		write(planUndo("1", "2").writes);
		expect([...disk.values()]).toEqual(PATHS.map(() => file("xxx")));
	});
});

describe("a file whose mode is unknown", () => {
	const guessed = file("a", { mode: 0o755, modeUnknown: true });
	test("comes back private, in private folders", () => {
		const [{ after }] = planOne([step("a", null, guessed)], ABSENT).writes;
		expect(after).toEqual({ id: guessed.id, mode: 0o700, folderModes: Array(5).fill(0o700), modeUnknown: true });
	});
	test("gets the modes of those folders that were seen", () => {
		const [{ after }] = planOne([step("a", null, { ...guessed, folderModes: [0o755] })], ABSENT).writes;
		expect(after.folderModes).toEqual([0o755]);
	});
	test("keeps its mode if it is still there", () => {
		expect(planOne([step("a", script("b"), guessed)], script("b")).writes[0].after.mode).toBe(0o755);
	});
});
