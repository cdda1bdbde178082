import { describe, expect, test } from "vitest";
import {
	allFound,
	failedListing,
	foldersToWalk,
	foundByGit,
	ignoredPlaces,
	listingOf,
} from "../../../../src/core/changes/watch/listing.ts";

const byGit = (status, baseline = {}, ofPrivateMode = []) =>
	foundByGit(
		{ changed: [], staged: [], untracked: [], ignored: [], ...status },
		{ ownFiles: [], submodules: [], ...baseline },
		ofPrivateMode,
		(name) => `/p/${name}`,
	);
const many = (count, folder) => Array.from({ length: count }, (_, index) => `${folder}/${index}`);
const isLeftOut = (path) => path.endsWith("pi");

describe("what git lists", () => {
	test("is sorted into files, generated folders and nested repositories", () => {
		const status = { untracked: ["a", "own", "sub/", "x/node_modules/b"], ignored: [".env"] };
		expect(byGit(status, { ownFiles: ["own"], submodules: ["vendor"] })).toEqual({
			tracked: [["/p/own", { tracked: true }]],
			loose: ["/p/a"],
			ignored: ["/p/.env", "/p/x/node_modules"],
			nested: ["/p/sub/", "/p/vendor"],
			passedOver: ["/p/.git"],
			problems: [],
		});
	});

	test("has a past in git only for changed files that git can vouch for", () => {
		const status = { staged: ["staged"], changed: ["secret", "filtered"] };
		expect(Object.fromEntries(byGit(status, { ownFiles: ["filtered"] }, ["key", "secret"]).tracked)).toEqual({
			"/p/key": { tracked: true, isUnchanged: true },
			"/p/staged": { tracked: true, isUnchanged: true },
			"/p/secret": { tracked: true, inBaseline: "secret" },
			"/p/filtered": { tracked: true },
		});
	});

	test("has up to 10,000 staged files", () =>
		expect(byGit({ staged: many(10_001, "s") }).tracked).toHaveLength(10_000));
	test("passes over crowded folders", () =>
		expect(byGit({ untracked: many(20_001, "data") }).passedOver).toEqual(["/p/.git", "/p/data"]));
	test("has git's warning as a problem", () => expect(byGit({ warning: "denied" }).problems).toEqual(["denied"]));
});

test("findings add up, and a part may lack any kind", () => {
	const whole = {
		tracked: [["t", {}]],
		loose: ["l"],
		ignored: ["i"],
		nested: ["n"],
		passedOver: ["o"],
		problems: ["p"],
	};
	expect(allFound([whole, {}, { loose: ["m"] }])).toEqual({ ...whole, loose: ["l", "m"] });
});

test("a nested folder is walked once, unless it is pi's or passed over", () => {
	const found = allFound([{ nested: ["/a", "/a", "/pi", "/big/b"], passedOver: ["/big"] }]);
	expect(foldersToWalk(found, isLeftOut)).toEqual(["/a"]);
});

test("an ignored place is looked into unless it is watched already, pi's or passed over", () => {
	const ignored = ["/a", "/t", "/l", "/pi", "/big"];
	const found = allFound([{ ignored, tracked: [["/t", {}]], loose: ["/l"], passedOver: ["/big"] }]);
	expect(ignoredPlaces(found, isLeftOut)).toEqual(["/a"]);
});

test("a listing has each file once, and passes over large ignored places", () => {
	const tracked = [["/dist/kept", { tracked: true }]];
	const found = allFound([{ tracked, loose: ["/a", "/pi", "/old/a"], passedOver: ["/old"], problems: ["denied"] }]);
	const contents = new Map([
		["/dist", ["/dist/kept", "/dist/built"]],
		["/big", undefined],
	]);
	expect(listingOf(found, contents, isLeftOut)).toEqual({
		files: new Map([...tracked, ["/a", {}], ["/dist/built", { ignoredAs: "/dist" }]]),
		passedOver: new Set(["/old", "/big"]),
		problems: ["denied"],
	});
});

test("a listing that failed still passes over what the last one did", () => {
	expect(failedListing("why", ["/big"])).toEqual({
		files: new Map(),
		passedOver: new Set(["/big"]),
		problems: [],
		failure: "why",
	});
});
