import { expect, test } from "vitest";
import { additionsIn, bulleted, docsSection, workerPreamble } from "../../../src/core/workers/system-prompt.ts";
import { agent } from "../support/builders.ts";

test("a worker's prompt is the user's, the agent's, then how it is heard", () => {
	const frame = workerPreamble(agent("a"));
	expect(frame).toMatch(/^\S.*<task>/s);
	expect(workerPreamble(agent("a", { prompt: "Look." }), "Be brief.")).toBe(`Be brief.\n\nLook.\n\n${frame}`);
});

test("a rule is listed once", () => {
	expect(bulleted(["a", "b", "a"])).toBe("- a\n- b");
});

test("of a replaced prompt, a worker gets what was added and never the policy", () => {
	const forced =
		"You are pi.\n<orchestrator>\nDelegate.\nAlways.\n</orchestrator>\n<style>\nTabs.\n</style><tools>\nread\n</tools>\nCwd.";
	expect(additionsIn(forced, ["You are pi.", "Cwd."])).toBe("<style>\nTabs.\n</style>");
});

test("a worker is told where pi's docs are", () => {
	expect(docsSection("/opt/pi")).toContain("/opt/pi");
});

test.each(["rules", "skills", "docs", "codemode", "mcp_servers"])(
	"a replaced prompt's %s are not passed on",
	(name) => {
		expect(additionsIn(`<${name}>\nStale.\n</${name}>\nUse tabs.`, [])).toBe("Use tabs.");
	},
);
