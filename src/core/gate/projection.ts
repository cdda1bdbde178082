import type { Agent } from "../agents/agent.ts";
import { onDuty } from "../agents/fleet.ts";
import type { Config } from "../config/config.ts";
import { listFirst } from "../text.ts";
import { byName, DELEGATE, type Host, namesOf, PI_HOST, type Tool } from "../tools/tool.ts";
import { keepRuleOf } from "./keep-list.ts";
import { writePolicy } from "./policy.ts";

export type Engagement = "engaged" | "auto";

/** Everything that the active set, the policy and the label are derived from. */
export interface Situation {
	readonly tools: readonly Tool[];
	readonly config: Config;
	readonly engagement: Engagement;
	readonly fleet: readonly Agent[];
	/** The host's tool names, if they are not pi's. */
	readonly host?: Host;
	/** Why the host cannot enforce the gate, if it cannot. */
	readonly unsupported?: string;
	/** Whether another extension started this session as its subagent. */
	readonly subagent?: boolean;
}

/** What the user sees of the gate. */
export interface GateStatus {
	/** Whether the gate is in force. */
	readonly engaged: boolean;
	readonly label: string;
	readonly subagent?: true;
}

export interface Projection extends GateStatus {
	/** The tools that the model is offered and may call, sorted by name. */
	readonly active: readonly string[];
	/** For the system prompt. Empty unless engaged. */
	readonly policy: string;
}

const LABEL_NAMES = 12;

/** Why the gate cannot be in force, if it cannot. */
export const obstacle = ({ tools, unsupported }: Situation): string | undefined =>
	unsupported ??
	(tools.some(({ name }) => name === DELEGATE)
		? undefined
		: `${DELEGATE} is not available. If you limit pi's tools with --tools, add it to the list.`);

export const NO_SESSION = "pi-orchestrator could not start in this pi, so nothing is delegated.";

/** Why a pi of this version cannot enforce the gate, if it cannot. */
export function tooOld(version: string): string | undefined {
	const [major = 0, minor = 0] = version.split(".").map(Number);
	return major > 1 || (major === 1 && minor >= 11)
		? undefined
		: `it needs pi 1.11 or later, and this is pi ${version}.`;
}

export const inForce = (situation: Situation): boolean => situation.engagement === "engaged" && !obstacle(situation);

export function activeTools(situation: Situation): Tool[] {
	const { tools } = situation;
	if (!inForce(situation)) return tools.filter((tool) => tool.enabled).sort(byName);
	const verdict = keepRuleOf(situation);
	return tools.filter((tool) => tool.name === DELEGATE || (tool.enabled && verdict(tool).kept)).sort(byName);
}

export const labelWith = (engaged: boolean, fleet: string, subagent = false): string =>
	`orchestrator: ${engaged ? "engaged" : "auto"}${subagent ? " (subagent)" : ""} · fleet: ${fleet}`;

export function gateStatus(situation: Situation): GateStatus {
	const { subagent } = situation;
	const engaged = inForce(situation);
	const names = listFirst(namesOf(onDuty(situation.fleet)).sort(), LABEL_NAMES);
	return { engaged, label: labelWith(engaged, names || "(empty)", subagent), ...(subagent && { subagent }) };
}

/** Derives what the model is offered, what it is told and what the user sees. */
export function project(situation: Situation): Projection {
	const { tools, config, fleet } = situation;
	const status = gateStatus(situation);
	const active = activeTools(situation);
	const policy = status.engaged ? writePolicy(onDuty(fleet), config, tools, active) : "";
	return { ...status, active: namesOf(active), policy };
}

/** Whether the subagents that other extensions start from this session are spared from delegating. */
export const exemptsSubagents = ({ engaged, subagent }: GateStatus): boolean => engaged || subagent === true;

/** Why the orchestrator may not call a tool, or undefined if it may. */
export const gate = ({ engaged, active }: Projection, name: string): string | undefined =>
	engaged && !active.includes(name)
		? `${name} is blocked: you are the orchestrator. Call ${DELEGATE} to have a worker do it.`
		: undefined;

/**
 * The tools to activate on switching off, for a host that engages by deactivating and so no longer knows what was on:
 * every extension tool, the builtins that are active now, and the default builtins.
 */
export function restoreTools(tools: readonly Tool[], activeNow: readonly string[], host: Host = PI_HOST): string[] {
	const builtins = new Set([...activeNow, ...host.defaults]);
	return namesOf(tools.filter((tool) => !tool.builtin || builtins.has(tool.name))).sort();
}
