import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Extension, SourceInfo } from "@earendil-works/pi-coding-agent";
import { remembered } from "../../core/caches.ts";
import { delegateDeclaration } from "../../core/delegate/declaration.ts";
import type { OtherExtension } from "../../core/gate/other-extensions.ts";
import { ownerIds, PackageJson, packageFolderOf } from "../../core/tools/owner.ts";
import { DELEGATE } from "../../core/tools/tool.ts";
import { attempt } from "../attempt.ts";
import { ancestorsOf } from "../paths.ts";
import type { Parent } from "./parent.ts";

export interface OwnedExtension {
	readonly extension: Extension;
	/** The ids that `ext:<id>` knows it by. The first is the one shown. */
	readonly owner: string[];
}

function packageAt(folder: string): PackageJson | undefined {
	const json = attempt((): unknown => JSON.parse(readFileSync(join(folder, "package.json"), "utf8")));
	return PackageJson.is(json) ? json : undefined;
}

function findOwner(sourceInfo: SourceInfo): string[] {
	const { source, path } = sourceInfo;

	const declares = (folder: string): boolean =>
		packageAt(folder)?.pi?.extensions?.some((entry) => path.startsWith(resolve(folder, entry))) ?? false;
	const packageDir = packageFolderOf(sourceInfo, ancestorsOf(path), declares);
	return ownerIds({ source, path, packageDir, packageName: packageDir && packageAt(packageDir)?.name });
}

/** The `ext:` ids of what pi loaded from this source. Manifests are read once, and the same array is given again. */
export const ownerOf: (sourceInfo: SourceInfo) => string[] = remembered(findOwner);

const isOurs = ({ tools }: Extension): boolean =>
	tools.get(DELEGATE)?.definition.parameters === delegateDeclaration.parameters;

/** Every loaded extension but this one, in the order in which their hooks run. */
export const extensionsOf = ({ session }: Parent): OwnedExtension[] =>
	session.resourceLoader
		.getExtensions()
		.extensions.filter((extension) => !isOurs(extension))
		.map((extension) => ({ extension, owner: ownerOf(extension.sourceInfo) }));

export const isBuiltin = ({ extension }: OwnedExtension): boolean => extension.sourceInfo.source === "builtin";

export function describeExtension(owned: OwnedExtension): OtherExtension {
	const { handlers, tools } = owned.extension;
	const events = [...handlers].filter(([, hooks]) => hooks.length > 0).map(([event]) => event);
	return { owner: owned.owner, builtin: isBuiltin(owned), events, tools: [...tools.keys()] };
}
