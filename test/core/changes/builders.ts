import { ABSENT } from "../../../src/core/changes/version.ts";

/** A saved file whose hash spells its text. */
export const file = (text, more = {}) => ({ id: `file:${Buffer.from(text).toString("hex")}`, mode: 0o644, ...more });
export const textOf = ({ id }) => Buffer.from(id.slice("file:".length), "hex").toString();

const versionOf = (given) => (given === null ? ABSENT : typeof given === "string" ? file(given) : given);

/** A step of a file in /p. A side is a text, a version, or null for no file. */
export const step = (name, before, after, more = {}) => ({
	path: `/p/${name}`,
	before: versionOf(before),
	after: versionOf(after),
	author: "edit",
	at: 0,
	...more,
});

export const ignored = (text, place) => file(text, { ignoredAs: `/p/${place}` });
export const nameOf = (path) => path.replace("/p/", "");
export const ended = (id, changes, more = {}) => ({ id, status: "completed", startedAt: 1, changes, ...more });

/** Merges texts of equal length character by character, as git merges lines. */
export function mergeCharacters({ base, current, wanted }) {
	const [was, is, asked] = [base, current, wanted].map(textOf);
	const merged = [...was].map((old, at) =>
		asked[at] === old || asked[at] === is[at] ? is[at] : is[at] === old ? asked[at] : undefined,
	);
	return merged.includes(undefined) ? undefined : file(merged.join("")).id;
}

export function planned(planning) {
	let next = planning.next();
	while (!next.done) next = planning.next(mergeCharacters(next.value));
	return next.value;
}

const none = { items: [], total: 0 };

/** A run with all that its record needs. */
export const RECORDED = {
	...ended("1"),
	agent: "worker",
	task: "",
	answer: "",
	background: false,
	toolCalls: 0,
	tokens: 0,
	cost: 0,
	limits: { maxTurns: 1, maxCostUsd: null, stallTimeoutMs: 1 },
	commands: none,
	blocked: none,
	checks: 0,
	checkPassed: false,
};
