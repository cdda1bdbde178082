import { VERSION } from "@earendil-works/pi-coding-agent";
import type { Fleet } from "../../core/agents/fleet.ts";
import { lastResult } from "../../core/caches.ts";
import type { Config } from "../../core/config/config.ts";
import { type Checkup, faults } from "../../core/gate/doctor.ts";
import type { ConfigReading, GateEffect, GateEvent, GateState } from "../../core/gate/gate-state.ts";
import { configOf, failureOf, initialGate, reduceGate } from "../../core/gate/gate-state.ts";
import type { GateStatus, Projection, Situation } from "../../core/gate/projection.ts";
import { exemptsSubagents, gateStatus, project } from "../../core/gate/projection.ts";
import { DELEGATE } from "../../core/tools/tool.ts";
import type { ConfigSource } from "../config/config-source.ts";
import { afterPromptHooks, onDelegateVerdict, toolsRevision } from "../pi/internals.ts";
import { modelsOf } from "../pi/model-lookup.ts";
import { notify, type Parent } from "../pi/parent.ts";
import { runProbes } from "../pi/probes.ts";
import { markSubagents } from "../pi/subagents.ts";
import { createStore, nextEvent } from "../store.ts";
import { listTools } from "./tool-list.ts";

export interface GateService {
	/** Resolves when any save that the event causes has ended. */
	readonly dispatch: (event: GateEvent) => Promise<void>;
	readonly state: () => GateState;
	readonly situation: () => Situation;
	/** Tells the reducer of any change in pi's tools, which puts `delegate` back if something dropped it. */
	readonly syncTools: () => void;
	readonly subscribe: (listener: () => void) => () => void;
	/** The situation if these tools were on, without acting on it. */
	readonly preview: (activeNames: readonly string[]) => Situation;
	readonly projection: () => Projection;
	/** The part of the projection that is needed before the first prompt. */
	readonly status: () => GateStatus;
	readonly checkup: () => Checkup;
	/** Reads the config again, and the agent files if asked to or if the config moved them. */
	readonly refresh: (withAgents?: boolean, options?: { readonly forDoctor: true }) => void;
}

export interface Sources {
	readonly config: ConfigSource;
	readonly fleet: (parent: Parent, config: Config) => Fleet;
	/** Whether another extension started this session as its subagent. */
	readonly isSubagent: boolean;
}

/** Carries out the gate reducer's effects in pi. */
export function createGate(parent: Parent, sources: Sources): GateService {
	const { pi, ctx } = parent;
	const { held, load, save } = sources.config;
	const read = (): ConfigReading => ({ ...load(), held: Object.fromEntries(held) });
	const first = read();
	const initial = initialGate(first, sources.fleet(parent, configOf(first)), listTools(parent), sources.isSubagent);
	const store = createStore(initial, reduceGate);
	const situation = (): Situation => store.state().situation;
	const projected = lastResult(project);
	const status = lastResult(gateStatus);
	let listedRevision = toolsRevision(parent);

	function perform(effect: GateEffect): unknown {
		switch (effect.type) {
			case "notify":
				return notify(ctx, effect.text, effect.level);
			// Tools are withheld in delegate's prepareLoadout, which pi runs again on each of these calls.
			case "apply":
				return pi.setActiveTools([...pi.getActiveTools(), DELEGATE]);
			case "restore":
				return pi.setActiveTools(pi.getActiveTools());
			case "hold":
				return held.set(effect.setting.key, effect.setting.value);
			case "release":
				return held.delete(effect.setting.key);
			case "save":
				return save(effect.setting).then(() => store.dispatch({ type: "saved" }));
			case "readAgents":
				return store.dispatch({ type: "agentsRead", fleet: sources.fleet(parent, effect.config) });
		}
	}
	store.connect({ perform, failed: failureOf });
	// The other services wrap some of the parts, and a wrapper would pass for the part itself.
	runProbes(parent, (part) => store.dispatch({ type: "partFailed", part, version: VERSION }));

	async function dispatch(event: GateEvent): Promise<void> {
		store.dispatch(event);
		while (store.state().saves.length > 0) await nextEvent(store);
	}

	return {
		dispatch,
		state: store.state,
		situation,
		syncTools() {
			const revision = toolsRevision(parent);
			if (revision === listedRevision) return;
			listedRevision = revision;
			store.dispatch({ type: "toolsChanged", tools: listTools(parent) });
		},
		subscribe: store.subscribe,
		preview: (activeNames) => ({ ...situation(), tools: listTools(parent, activeNames) }),
		projection: () => projected(situation()),
		status: () => status(situation()),
		checkup() {
			const { fleet, problems } = store.state();
			return { situation: situation(), fleet, problems, models: modelsOf(parent) };
		},
		refresh(withAgents = false, options = undefined) {
			store.dispatch({ type: "configRead", reading: read(), withAgents, ...options });
		},
	};
}

export function startGate(parent: Parent, gate: GateService): void {
	gate.dispatch({ type: "started", faults: faults(gate.checkup()) });
	const { brokenParts } = gate.state();
	// An extension that is loaded after this one may switch delegate off there.
	if (!brokenParts.includes("promptHooks")) afterPromptHooks(parent, gate.syncTools);
	if (!brokenParts.includes("hookEvents")) {
		onDelegateVerdict(parent, ({ block, reason }) =>
			gate.dispatch(block ? { type: "delegateRefused", reason } : { type: "delegateAllowed" }),
		);
	}
	if (!brokenParts.includes("subagents")) markSubagents(parent, () => exemptsSubagents(gate.status()));
}
