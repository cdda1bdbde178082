import type { Fleet } from "../agents/fleet.ts";
import { type Config, type ConfigProblem, type DecodedConfig, keepingRestrictions } from "../config/config.ts";
import { reduceSaves, type Saves, type SavesEffect, type SavesEvent } from "../config/saves.ts";
import { type PartName, PRIVATE_PARTS, unsupportedBy } from "../pi/private-parts.ts";
import { andThen, type Step, unchanged } from "../step.ts";
import { oneLine } from "../text.ts";
import { areSameTools, DELEGATE, type Tool } from "../tools/tool.ts";
import { newProblemsLine, startupLine } from "./doctor.ts";
import { type EngagementEffect, type EngagementEvent, reduceEngagement, standsDown, warning } from "./engagement.ts";
import { inForce, type Situation } from "./projection.ts";

/** A session's situation, with what is known of the files and the host that it came from. */
export interface GateState {
	readonly situation: Situation;
	readonly fleet: Fleet;
	/** What was wrong with the config when it was last read. */
	readonly problems: readonly ConfigProblem[];
	readonly saves: Saves;
	/** What was changed in a subagent, which neither saves it nor passes it to other sessions. */
	readonly ownSettings: Partial<Config>;
	readonly brokenParts: readonly PartName[];
	/** Why a hook refused the latest `delegate` call, if one did. */
	readonly refusal?: string;
	readonly hasAnnouncedRefusal: boolean;
}

/** The stored config, and the settings that win over it because they are not stored. */
export interface ConfigReading extends DecodedConfig {
	readonly held: Partial<Config>;
}

export type GateEvent =
	| Extract<EngagementEvent, { type: "switched" | "toolsChanged" | "toolSwitched" | "saveFailed" }>
	| { readonly type: "started"; readonly faults: readonly string[] }
	/** `forDoctor` announces nothing, since the doctor lists every problem itself. */
	| {
			readonly type: "configRead";
			readonly reading: ConfigReading;
			readonly withAgents: boolean;
			readonly forDoctor?: true;
	  }
	| { readonly type: "agentsRead"; readonly fleet: Fleet }
	| { readonly type: "agentsUnreadable"; readonly error: string }
	| { readonly type: "saved" }
	| { readonly type: "toolsNotSet"; readonly error: string }
	| { readonly type: "partFailed"; readonly part: PartName; readonly version: string }
	| { readonly type: "delegateAllowed" }
	| { readonly type: "delegateRefused"; readonly reason?: string }
	/** An effect failed that nothing else depends on, and there is no way left to tell the user. */
	| { readonly type: "effectLost" };

/** `save` is answered with `saved`, and `readAgents` with `agentsRead`. */
export type GateEffect = EngagementEffect | SavesEffect | { readonly type: "readAgents"; readonly config: Config };

type GateStep = Step<GateState, GateEffect>;

export const configOf = ({ config, held }: ConfigReading): Config => ({ ...config, ...held });

export function initialGate(
	reading: ConfigReading,
	fleet: Fleet,
	tools: readonly Tool[],
	subagent: boolean,
): GateState {
	const config = configOf(reading);
	const engagement = config.enabled && !subagent ? "engaged" : "auto";
	return {
		situation: { tools, config, engagement, fleet: fleet.agents, subagent },
		fleet,
		problems: reading.problems,
		saves: [],
		ownSettings: {},
		brokenParts: [],
		hasAnnouncedRefusal: false,
	};
}

/** The event that stands for an effect's failure. */
export function failureOf(effect: GateEffect, error: string): GateEvent {
	switch (effect.type) {
		case "save":
			return { type: "saveFailed", error };
		case "readAgents":
			return { type: "agentsUnreadable", error };
		case "apply":
		case "restore":
			return { type: "toolsNotSet", error };
		default:
			return { type: "effectLost" };
	}
}

const warnings = (line: string | undefined): GateEffect[] => (line ? [warning(line)] : []);

const isSame = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

const followedBy = ({ state, effects }: GateStep, more: readonly GateEffect[]): GateStep => ({
	state,
	effects: [...effects, ...more],
});

function stepSaves(state: GateState, event: SavesEvent): GateStep {
	const { state: saves, effects } = reduceSaves(state.saves, event);
	return { state: { ...state, saves }, effects };
}

/** Passes an event to the engagement reducer, and queues the save that it asks for. */
function stepEngagement(state: GateState, event: EngagementEvent): GateStep {
	const { state: situation, effects } = reduceEngagement(state.situation, event);
	const step = { state: { ...state, situation }, effects: effects.filter(({ type }) => type !== "save") };
	const setting = effects.find((effect) => effect.type === "save")?.setting;
	if (!setting) return step;
	if (!situation.subagent) return andThen(step, (next) => stepSaves(next, { type: "changed", setting }));
	return { ...step, state: { ...step.state, ownSettings: { ...state.ownSettings, [setting.key]: setting.value } } };
}

function configRead(state: GateState, event: Extract<GateEvent, { type: "configRead" }>): GateStep {
	const { problems } = event.reading;
	const { config: before, fleet } = state.situation;
	const config = keepingRestrictions(before, { ...configOf(event.reading), ...state.ownSettings }, problems);
	const foldersMoved = config.builtinFleet !== before.builtinFleet || !isSame(config.agentDirs, before.agentDirs);
	const announced = {
		state: { ...state, problems },
		effects: event.forDoctor ? [] : warnings(newProblemsLine(state.problems, problems)),
	};
	const configured = isSame(config, before)
		? announced
		: andThen(announced, (next) => stepEngagement(next, { type: "configured", config, fleet }));
	return followedBy(configured, event.withAgents || foldersMoved ? [{ type: "readAgents", config }] : []);
}

function partFailed(state: GateState, part: PartName, version: string): GateStep {
	const noted = { ...state, brokenParts: [...state.brokenParts, part] };
	if (!PRIVATE_PARTS[part].protects || state.situation.unsupported) return unchanged(noted);
	const unsupported = unsupportedBy(part, version);
	const restore: GateEffect[] = inForce(state.situation) ? [{ type: "restore" }] : [];
	return {
		state: { ...noted, situation: { ...state.situation, unsupported } },
		effects: [...restore, warning(standsDown(unsupported))],
	};
}

function delegateRefused(state: GateState, reason: string | undefined): GateStep {
	const refusal = oneLine(reason ?? "") || "it gave no reason";
	const line = `Orchestrator: another extension's hook refused ${DELEGATE} (${refusal}). Allow ${DELEGATE} there, or use /orchestrator off.`;
	return {
		state: { ...state, refusal, hasAnnouncedRefusal: true },
		effects: state.hasAnnouncedRefusal ? [] : [warning(line)],
	};
}

/** The life of a session's config, fleet and engagement. */
export function reduceGate(state: GateState, event: GateEvent): GateStep {
	switch (event.type) {
		case "started": {
			// A part that failed its probe has been announced already.
			const step = state.situation.unsupported ? unchanged(state) : stepEngagement(state, event);
			return followedBy(step, warnings(startupLine(event.faults)));
		}
		case "switched":
		case "toolSwitched":
			return stepEngagement(state, event);
		case "toolsChanged":
			return areSameTools(event.tools, state.situation.tools) ? unchanged(state) : stepEngagement(state, event);
		case "configRead":
			return configRead(state, event);
		case "agentsRead": {
			const { fleet } = event;
			const { config } = state.situation;
			return stepEngagement({ ...state, fleet }, { type: "configured", config, fleet: fleet.agents });
		}
		case "agentsUnreadable": {
			const problem = `The agent files could not be read again: ${oneLine(event.error)}`;
			const fleet = { ...state.fleet, problems: [...new Set([...state.fleet.problems, problem])] };
			return { state: { ...state, fleet }, effects: warnings(startupLine([problem])) };
		}
		case "saved":
			return stepSaves(state, { type: "saveEnded", stored: true });
		case "saveFailed":
			return andThen(stepEngagement(state, event), (next) => stepSaves(next, { type: "saveEnded", stored: false }));
		case "toolsNotSet":
			return { state, effects: [warning(`Orchestrator: the tool set could not be changed: ${oneLine(event.error)}`)] };
		case "partFailed":
			return partFailed(state, event.part, event.version);
		case "delegateAllowed":
			return unchanged({ ...state, refusal: undefined });
		case "delegateRefused":
			return delegateRefused(state, event.reason);
		case "effectLost":
			return unchanged(state);
	}
}
