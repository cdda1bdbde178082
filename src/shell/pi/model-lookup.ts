import { type ModelRuntime, resolveCliModel } from "@earendil-works/pi-coding-agent";
import type { Models } from "../../core/agents/models.ts";
import { modelName, noSuchModel, usableAmong } from "../../core/agents/models.ts";
import { cached } from "../../core/caches.ts";
import type { Parent } from "./parent.ts";

type Found = ReturnType<Models["find"]>;

/** The parent's models as they are now, through pi's own resolver. */
export function modelsOf({ session }: Parent): Models {
	const { modelRuntime, model, thinkingLevel, scopedModels, settingsManager } = session;
	const hasConfiguredAuth = (provider: string): boolean => modelRuntime.hasConfiguredAuth(provider);

	/** The part of the runtime that the resolver reads, with only the models that the user has enabled and can use. */
	function usableModels(onlyProvider?: string): ModelRuntime {
		const enabled = scopedModels.length > 0 ? scopedModels.map((scoped) => scoped.model) : modelRuntime.getModels();
		const usable = usableAmong(enabled, hasConfiguredAuth, onlyProvider);
		return { hasConfiguredAuth, getModels: () => usable } as unknown as ModelRuntime;
	}

	function resolve(cliModel: string, runtime: ModelRuntime): Found {
		const result = resolveCliModel({ cliModel, modelRuntime: runtime });
		const { provider = "", id = "" } = result.model ?? {};
		// For a known provider, the resolver makes up a model with whatever id it is given.
		if (!modelRuntime.getModel(provider, id)) return result.error ?? noSuchModel(provider, id);
		return { model: modelName({ provider, id }), thinking: result.thinkingLevel, usable: hasConfiguredAuth(provider) };
	}

	// Many agents name the same model, and the resolver goes through the whole catalogue.
	const found = new Map<string, Found>();
	return {
		parent: { model: modelName(model), thinking: thinkingLevel },
		find(name, among, provider) {
			const key = JSON.stringify([name, among, provider]);
			return cached(found, key, () => resolve(name, among === "all" ? modelRuntime : usableModels(provider)));
		},
		thinkingFor: (name) =>
			scopedModels.find((scoped) => modelName(scoped.model) === name)?.thinkingLevel ??
			settingsManager.getAllModelThinkingLevels()[name],
	};
}
