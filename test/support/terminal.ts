import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { until } from "./rpc.ts";
import { PI_CLI } from "./sandbox.ts";

/** The real pi TUI in a tmux server of its own. */
export function openTerminal({ root, cwd, env }, args, width, height) {
	const tmux = (...rest) =>
		execFileSync("tmux", ["-u", "-f", "/dev/null", "-S", join(root, "tmux"), ...rest], { env, encoding: "utf8" });
	tmux("new-session", "-d", "-x", `${width}`, "-y", `${height}`, "-c", cwd, process.execPath, PI_CLI, ...args);
	const screen = () => tmux("capture-pane", "-p");
	const see = (pattern) =>
		until(() => {
			const text = screen();
			return text.match(pattern) && text;
		}).catch(() => Promise.reject(new Error(`Never saw ${pattern} in:\n${screen()}`)));
	const type = (text) => tmux("send-keys", "-l", text);
	const press = (...keys) => tmux("send-keys", ...keys);
	return {
		screen,
		see,
		type,
		press,
		resize: (columns, rows = height) => tmux("resize-window", "-x", `${columns}`, "-y", `${rows}`),
		title: () => tmux("display-message", "-p", "#T"),
		async submit(text) {
			type(text);
			await see(new RegExp(`^ ?${text.replace(/[^\w ]/g, "\\$&")}`, "m"));
			press("Enter");
		},
		close: () => tmux("kill-server"),
	};
}
