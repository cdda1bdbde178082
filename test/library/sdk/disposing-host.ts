// An SDK host that disposes of its session when its standard input ends, and then has nothing more to do.
import { once } from "node:events";
import { sdkSession } from "./sdk-session.ts";

const [prompt, ui] = process.argv.slice(2);
const folders = { cwd: process.cwd(), agentDir: process.env.PI_CODING_AGENT_DIR };
const session = await sdkSession(folders, { config: {} }, ui === "ui" ? () => {} : undefined);
const prompted = session.prompt(prompt);
await once(process.stdin.resume(), "end");
session.dispose();
await prompted;
console.log("disposed");
