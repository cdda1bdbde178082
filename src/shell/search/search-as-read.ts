import { statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, sep } from "node:path";
import { truncateHead, truncateLine } from "@earendil-works/pi-coding-agent";
import { textOf } from "../../core/pi/messages.ts";
import type { ListingTool } from "../../core/pi/search-output.ts";
import {
	grepOutput,
	listingOutput,
	MAX_LISTED,
	parseListing,
	pathNotFound,
	searchOf,
} from "../../core/pi/search-output.ts";
import { unaskedNotice } from "../../core/search/guard-question.ts";
import type { FoundLine, Page, Search } from "../../core/search/search.ts";
import { asShown, inGroups, isEnough, mayRevealTooMuch, spellingsOf } from "../../core/search/search.ts";
import { stringArgument } from "../../core/tools/call-facts.ts";
import type { Tool } from "../../core/tools/tool.ts";
import type { Input, PlacedCall } from "../../core/workers/calls/places.ts";
import { maySearch } from "../agents/call-rules.ts";
import { asOnDisk, expandPath } from "../paths.ts";
import { describeExtension } from "../pi/extensions.ts";
import { notify } from "../pi/parent.ts";
import { linesIn, matchingFiles } from "../pi/search/ripgrep.ts";
import type { ToolResult } from "../pi/workers/hook-events.ts";
import { sharedExtensions } from "../workers/hooks/users-hooks.ts";
import { PATH_RULES } from "../workers/local-paths.ts";
import type { RunScope } from "../workers/run-scope.ts";
import { createOneQuestion, type OneQuestion } from "./one-question.ts";
import { type ProbedFile, probeRead, type SearchScope } from "./read-probe.ts";

/** A call of one of pi's search tools. */
export interface SearchCall {
	readonly tool: Tool;
	/** The arguments as the hooks let them through. */
	readonly approved: Input;
	readonly placed: PlacedCall;
	/** Runs pi's tool as it is. */
	readonly plainly: (input: Input) => Promise<ToolResult>;
}

/** A grep that is under way. */
interface Grep extends SearchScope {
	readonly call: SearchCall;
	readonly search: Search;
	readonly folder: string;
	readonly question: OneQuestion;
}

/** A file that is read page by page, as far as the search needs. */
interface OpenFile extends ProbedFile {
	page: Page | undefined;
}

const allowedByRules = ({ job, places, parent }: RunScope, { placed }: SearchCall, path: string): Promise<boolean> =>
	maySearch(job.agent, places.projectPath(path), { cwd: placed.inProject.cwd, project: parent.ctx.cwd });

const targetOf = ({ placed }: SearchCall): string =>
	asOnDisk(expandPath(stringArgument(placed.input, "path") || ".", placed.cwd));

/** The file under each of its spellings, or nothing if one of them may not be read. */
async function openFile(grep: Grep, file: string): Promise<OpenFile[]> {
	const { scope, call, question } = grep;
	const path = join(grep.folder, file);
	if (scope.places.isInOtherCopy(path) || !(await allowedByRules(scope, call, path))) return [];
	const wasRooted = isAbsolute(stringArgument(call.approved, "path") ?? "");
	const spellings = spellingsOf(path, { home: scope.parent.ctx.cwd, wasRooted }, scope.places, PATH_RULES);
	const [name = file] = spellings;
	const names = [name, ...spellings, scope.places.projectPath(path), basename(path)] as const;
	async function open(spelling: string): Promise<OpenFile> {
		const probed: ProbedFile = { spelling, uiFor: (extension) => question.uiFor(extension, names) };
		return { ...probed, page: await probeRead(grep, probed, 1) };
	}
	const opened = await question.probing(name, () => Promise.all(spellings.map(open)));
	return opened.every(({ page }) => page) ? opened : [];
}

/** A line as every spelling of its file would show it. */
async function shownLine(grep: Grep, spellings: readonly OpenFile[], found: FoundLine): Promise<FoundLine | undefined> {
	let line: FoundLine | undefined = found;
	for (const file of spellings) {
		while (file.page && found.number > file.page.last) file.page = await probeRead(grep, file, file.page.last + 1);
		line = line && file.page && asShown(line, file.page, grep.search);
	}
	return line;
}

/** Which files may be searched is settled before any of their lines is looked at. */
async function visibleLines(grep: Grep, files: readonly string[]): Promise<FoundLine[]> {
	const lines: FoundLine[] = [];
	let matches = 0;
	for (const group of inGroups(files)) {
		const opened = new Map(await Promise.all(group.map(async (file) => [file, await openFile(grep, file)] as const)));
		const readable = group.filter((file) => opened.get(file)?.length);
		for await (const found of linesIn(grep.search, grep.folder, readable, grep.signal)) {
			const spellings = opened.get(found.file);
			const line = spellings && (await shownLine(grep, spellings, found));
			if (!line) continue;
			lines.push({ ...line, file: join(line.file).replaceAll(sep, "/") });
			if (line.isMatch) matches++;
			if (isEnough(matches, grep.search)) return lines;
		}
		grep.signal.throwIfAborted();
	}
	return lines;
}

async function grepAsRead(within: SearchScope, call: SearchCall): Promise<string> {
	const { parent, job, dialogs } = within.scope;
	const search = searchOf(call.placed.input);
	const target = targetOf(call);
	const stats = statSync(target, { throwIfNoEntry: false });
	if (!stats) throw new Error(pathNotFound(target));
	// ripgrep would take a file named "-" for its standard input.
	const [folder, name] = stats.isDirectory() ? [target, "."] : [dirname(target), `./${basename(target)}`];
	const files = await matchingFiles(search, folder, name, within.signal).catch(async (error) => {
		if (error.code !== "ENOENT") throw error;
		// pi's own grep fetches ripgrep, or says why it cannot. What it finds is not used.
		await call.plainly(call.placed.input);
		return matchingFiles(search, folder, name, within.signal);
	});
	const question = createOneQuestion(dialogs.undiverted());
	const lines = await visibleLines({ ...within, call, search, folder, question }, files);
	const unasked = question.unasked().length;
	if (unasked > 0) notify(parent.ctx, unaskedNotice(job.run.id, unasked));
	return grepOutput(lines, search, { truncateLine, truncateHead });
}

/** A listing without the files that the agent's own rules keep from it. */
async function listingByRules({ scope }: SearchScope, call: SearchCall): Promise<string> {
	const tool = call.tool.name as ListingTool;
	const { input } = call.placed;
	const folder = targetOf(call);
	const { content } = await call.plainly({ ...input, limit: MAX_LISTED });
	const { names, isCut } = parseListing(tool, textOf(content));
	const isAllowed = await Promise.all(names.map((name) => allowedByRules(scope, call, join(folder, name))));
	const shown = names.filter((_, index) => isAllowed[index]);
	return listingOutput(tool, input, shown, isCut);
}

/** Runs one of pi's search tools so that it reveals nothing that `read` would not. */
export async function searchAsRead(within: SearchScope, call: SearchCall): Promise<ToolResult> {
	const { job, gate } = within.scope;
	const extensions = sharedExtensions(within.scope).map(describeExtension);
	if (!mayRevealTooMuch(call.tool, job.agent, gate.situation().tools, extensions))
		return call.plainly(call.placed.input);
	const text = await (call.tool.name === "grep" ? grepAsRead(within, call) : listingByRules(within, call));
	return { content: [{ type: "text", text }], details: undefined };
}
