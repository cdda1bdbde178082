import { resolve } from "node:path";
import {
	type BeforeAgentStartEvent,
	getPackageDir,
	type LoadExtensionsResult,
	type ResourceLoader,
} from "@earendil-works/pi-coding-agent";
import { once } from "../../core/caches.ts";
import { type ContextFile, contextFilesIn } from "../../core/workers/context-files.ts";
import { inheritedSections } from "../../core/workers/inherited-prompt.ts";
import { workerPreamble } from "../../core/workers/system-prompt.ts";
import { preloadedSkills } from "../agents/skill-files.ts";
import type { Parent } from "../pi/parent.ts";
import { describeFolder } from "../pi/workers/other-folder.ts";
import { PATH_RULES } from "./local-paths.ts";
import type { RunScope } from "./run-scope.ts";

const packageDir = once(getPackageDir);

/** They are named as they are in the run's copy, so that nothing points the worker to the real project. */
function contextFilesFor({ parent, job, places }: RunScope): ContextFile[] {
	const inherited = parent.promptOptions?.contextFiles ?? [];
	const cwd = job.run.cwd && resolve(parent.ctx.cwd, job.run.cwd);
	const files = cwd === undefined ? inherited : contextFilesIn(describeFolder(parent, cwd), inherited, PATH_RULES);
	return files.map((file) => ({ ...file, path: places.copyPath(file.path) }));
}

/** What a worker's session is made from: the parent's resources as they are, with nothing loaded again. */
export function resourcesFor(scope: RunScope, extensions: LoadExtensionsResult): ResourceLoader {
	const { agent } = scope.job;
	const { customPrompt, appendSystemPrompt, skills = [] } = scope.parent.promptOptions ?? {};
	const agentsFiles = contextFilesFor(scope);
	const appended = [appendSystemPrompt, preloadedSkills(agent, skills)].flatMap((text) => text || []);
	return {
		getExtensions: () => extensions,
		getSkills: () => ({ skills, diagnostics: [] }),
		getPrompts: () => ({ prompts: [], diagnostics: [] }),
		getThemes: () => ({ themes: [], diagnostics: [] }),
		getAgentsFiles: () => ({ agentsFiles }),
		getSystemPrompt: () => workerPreamble(agent, customPrompt),
		getSystemPromptSource: () => undefined,
		getAppendSystemPrompt: () => appended,
		getAppendSystemPromptSources: () => [],
		extendResources: () => {},
		reload: async () => {},
	};
}

/** Gives a worker the sections and guidelines that extensions gave the orchestrator's prompt. */
export function inheritGuidance(
	{ promptOptions, session }: Parent,
	{ systemPromptOptions: own }: BeforeAgentStartEvent,
): void {
	const parentSections = (): string[] =>
		session.messages.flatMap((message) =>
			message.role === "system" ? Object.values(message.sections ?? {}).flatMap((text) => text ?? []) : [],
		);
	Object.assign(own.sections, inheritedSections(promptOptions ?? {}, own, packageDir(), parentSections));
}
