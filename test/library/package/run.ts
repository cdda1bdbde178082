import { execFile } from "node:child_process";
import { delimiter } from "node:path";

// What `npm test` and git hooks add would point a child at the checkout and its devDependencies.
const OF_THE_CHECKOUT = /^(npm_(package|lifecycle|config_(local_)?prefix)|GIT_(DIR|INDEX_FILE|WORK_TREE)|NODE_PATH)/;

/** The user's own environment, npm config included. */
export const userEnv = {
	...Object.fromEntries(Object.entries(process.env).filter(([name]) => !OF_THE_CHECKOUT.test(name))),
	PATH: process.env.PATH.split(delimiter)
		.filter((folder) => !/node_modules[\\/]\.bin/.test(folder))
		.join(delimiter),
	NO_COLOR: "1",
	npm_config_prefer_offline: "true",
};

/** Runs a command in a folder, or with `{cwd, env}`, and gives its output. Rejects with all of it if it fails. */
export function run(where, command, ...args) {
	const { cwd, env } = typeof where === "string" ? { cwd: where } : where;
	return new Promise((resolve, reject) => {
		const options = { cwd, env: { ...userEnv, ...env }, timeout: 280_000 };
		execFile(command, args, options, (error, stdout) =>
			error ? reject(new Error(`${error.message}\n${stdout}`)) : resolve(stdout),
		).stdin.end();
	});
}
