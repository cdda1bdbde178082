// The file that pi loads, copied to dist as it is. pi supplies its own modules only to files that it transforms, and
// transforming the whole bundle is slow. So this takes the modules and hands them to a bundle that Node loads itself.
import * as agent from "@earendil-works/pi-coding-agent";
import * as tui from "@earendil-works/pi-tui";

const hostModules: Record<string, unknown> = {
	"@earendil-works/pi-coding-agent": agent,
	"@earendil-works/pi-tui": tui,
};
const load = process.getBuiltinModule("node:module").createRequire(import.meta.url);
const bundle = load.resolve("./hosted.cjs");
// After an update, /reload must see the new code.
delete load.cache[bundle];

export default load(bundle)(
	(name: string): unknown => hostModules[name] ?? process.getBuiltinModule(name) ?? load(name),
	{},
).default as agent.ExtensionFactory;
