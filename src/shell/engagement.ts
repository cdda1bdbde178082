import { isDeepStrictEqual } from "node:util";
import type { Agent } from "../core/agent.ts";
import type { Config, DecodedConfig } from "../core/config.ts";
import { type EngagementEffect, type EngagementEvent, reduceEngagement } from "../core/engagement.ts";
import type { Fleet } from "../core/fleet.ts";
import { type Projection, project, type Situation } from "../core/projection.ts";
import { type Checkup, newProblemsLine } from "../core/reports.ts";
import { errorText } from "../core/text.ts";
import { DELEGATE } from "../core/tool.ts";
import { keepingBars } from "../core/worker-tools.ts";
import type { ConfigSource } from "./config-file.ts";
import { modelsOf } from "./models.ts";
import { notify, type Parent } from "./parent.ts";
import { createRegistry } from "./registry.ts";
import { createStore, lastResult } from "./store.ts";

export interface Engagement {
	/** Resolves when any save that the event causes has ended. */
	readonly dispatch: (event: EngagementEvent) => Promise<void>;
	/** The situation with pi's tools as they are now. Looking puts `delegate` back if something dropped it. */
	readonly situation: () => Situation;
	/** The situation if these tools were on, without acting on it. */
	readonly preview: (activeNames: readonly string[]) => Situation;
	/** The projection as of the last look. */
	readonly projection: () => Projection;
	readonly fleet: () => readonly Agent[];
	readonly checkup: () => Checkup;
	/** Reads the config again, and the agent files if asked to or if the config moved them. */
	readonly refresh: (withAgents?: boolean) => void;
}

export interface Sources {
	readonly config: ConfigSource;
	readonly fleet: (parent: Parent, config: Config) => Fleet;
}

/** Carries out the engagement reducer's effects in pi. */
export function createEngagement(parent: Parent, sources: Sources, onChange: () => void): Engagement {
	const { pi, ctx } = parent;
	const { unsaved } = sources.config;
	const listTools = createRegistry(parent);
	const load = (): DecodedConfig => {
		const { config, problems } = sources.config.load();
		return { config: { ...config, ...Object.fromEntries(unsaved) }, problems };
	};
	let loaded = load();
	let fleet = sources.fleet(parent, loaded.config);
	let saving = Promise.resolve();
	const projected = lastResult(project);

	function perform(effect: EngagementEffect): void {
		if (effect.type === "notify") notify(ctx, effect.text, effect.level);
		// Tools are withheld in delegate's prepareLoadout, which pi runs again on this call.
		else if (effect.type !== "save")
			pi.setActiveTools([...pi.getActiveTools(), ...(effect.type === "apply" ? [DELEGATE] : [])]);
		else {
			const { setting } = effect;
			unsaved.set(setting.key, setting.value);
			saving = saving
				.then(() => sources.config.save(setting))
				.then(
					() => void (unsaved.get(setting.key) === setting.value && unsaved.delete(setting.key)),
					(error) => store.dispatch({ type: "saveFailed", error: errorText(error) }),
				)
				// The session may be gone by now, and with it anyone to tell.
				.catch(() => {});
		}
	}
	const { config } = loaded;
	const initial: Situation = {
		tools: listTools(),
		config,
		engagement: config.enabled ? "engaged" : "auto",
		fleet: fleet.agents,
	};
	const store = createStore(initial, reduceEngagement, perform);

	function dispatch(event: EngagementEvent): Promise<void> {
		store.dispatch(event);
		onChange();
		return saving;
	}
	function situation(): Situation {
		const tools = listTools();
		if (tools !== store.state.tools) dispatch({ type: "toolsChanged", tools });
		return store.state;
	}
	return {
		dispatch,
		situation,
		preview: (activeNames) => ({ ...store.state, tools: listTools(activeNames) }),
		projection: () => projected(store.state),
		fleet: () => fleet.agents,
		checkup: () => ({ situation: situation(), fleet, problems: loaded.problems, models: modelsOf(parent) }),
		refresh(withAgents = false) {
			const before = store.state.config;
			const known = loaded.problems;
			loaded = load();
			const line = withAgents ? undefined : newProblemsLine(known, loaded.problems);
			if (line) notify(ctx, line, "warning");
			const config = keepingBars(before, loaded);
			if (!withAgents && isDeepStrictEqual(config, before)) return;
			const moved =
				config.builtinFleet !== before.builtinFleet || !isDeepStrictEqual(config.agentDirs, before.agentDirs);
			if (withAgents || moved) fleet = sources.fleet(parent, config);
			dispatch({ type: "configured", config, fleet: fleet.agents });
		},
	};
}
