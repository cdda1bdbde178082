export { type Agent, type DecodedAgent, decodeAgent, type Thinking } from "./agent.ts";
export {
	type Config,
	type ConfigProblem,
	configSchema,
	type DecodedConfig,
	decodeConfig,
	defaultConfig,
	type Limits,
	type Setting,
} from "./config.ts";
export { parseConfig } from "./config-text.ts";
export { delegateDeclaration } from "./declaration.ts";
export { type EngagementEffect, type EngagementEvent, reduceEngagement, type Step } from "./engagement.ts";
export { matches } from "./matcher.ts";
export type { ModelChoice, Models } from "./models.ts";
export { describeFleet } from "./policy.ts";
export { type Engagement, gate, type Projection, project, restoreTools, type Situation } from "./projection.ts";
export { statusForModel } from "./reports.ts";
export { type Plan, planRequest, type RequestContext } from "./request.ts";
export { formatResult, type Result } from "./result.ts";
export { type Changes, NO_CHANGES, type Run, type Status, type Task } from "./run.ts";
export type { Progress } from "./run-progress.ts";
export { noRuns, type Report, type Runs, type RunsEffect, type RunsEvent, reduceRuns } from "./runs.ts";
export { DELEGATE, type Host, PI_HOST, type Tool } from "./tool.ts";
export { workerTools } from "./worker-tools.ts";
