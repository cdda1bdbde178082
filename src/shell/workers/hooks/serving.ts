import { AsyncLocalStorage } from "node:async_hooks";
import type { ExtensionContext, SessionManager } from "@earendil-works/pi-coding-agent";
import { findLive } from "../../../core/runs/state.ts";
import { describeCall } from "../../../core/tools/call-facts.ts";
import { isUsersPart, joinedEntries } from "../../../core/workers/hooks/session-view.ts";
import { abortReason } from "../../../core/workers/sentences.ts";
import { overriding } from "../../overriding.ts";
import type { Parent } from "../../pi/parent.ts";
import { type Controls, redirectControls } from "../../pi/workers/kept-contexts.ts";
import { wrapMethod } from "../../pi/wrap-method.ts";
import type { Asker } from "../../ui/dialog-service.ts";
import type { RunScope } from "../run-scope.ts";

/** A hook or tool that is called for a run. */
export interface Caller {
	readonly extension: string;
	/** pi's own code keeps no context, so it is spared the cost of being followed. */
	readonly isBuiltin: boolean;
	readonly call?: { readonly tool: string; readonly args: unknown };
	/** The parts of its context that differ from the run's. */
	readonly replaced?: Partial<ExtensionContext>;
}

/** The hook or tool that the running code descends from. */
interface Service {
	readonly scope: RunScope;
	readonly controls: Controls;
	readonly isOver: () => boolean;
}

const services = new AsyncLocalStorage<Service>();
const redirected = new WeakSet<Parent>();

function currentControls(parent: Parent): Controls | undefined {
	const service = services.getStore();
	// A worker's tool may have started another session, which has runs of its own.
	if (service?.scope.parent !== parent) return undefined;
	const hasLapsed = service.isOver() && service.scope.transcript.isClosed();
	return hasLapsed ? undefined : service.controls;
}

/** Makes a context of the main conversation act on the run that its user is serving. */
function redirectKeptContexts(parent: Parent): void {
	if (redirected.has(parent)) return;
	redirected.add(parent);
	redirectControls(parent.session.extensionRunner, () => currentControls(parent));
	// A turn that a worker's hook starts is still the orchestrator's.
	for (const name of ["prompt", "continue"] as const) {
		const apart =
			(start: (...args: never[]) => Promise<void>) =>
			(...args: unknown[]): Promise<void> =>
				services.exit(() => start(...(args as never[])));
		parent.pi.on("session_shutdown", wrapMethod(parent.session.agent, name, apart));
	}
}

export function sessionView({ parent, transcript, granted }: RunScope): SessionManager {
	const main = parent.session.sessionManager;
	const own = transcript.manager;
	return overriding(own, {
		getBranch(from) {
			const isMains = from !== undefined && !own.getEntry(from);
			return isMains ? main.getBranch(from) : joinedEntries(main.getBranch(), own.getBranch(from), granted());
		},
		getEntries: () => joinedEntries(main.getEntries(), own.getEntries(), granted()),
		getEntry: (id) => own.getEntry(id) ?? main.getEntry(id),
		getSessionFile: () => transcript.file,
		getSessionDir: () => main.getSessionDir(),
	});
}

export const viewWithMainId = (scope: RunScope): SessionManager =>
	overriding(sessionView(scope), { getSessionId: () => scope.parent.session.sessionId });

function controlsOf({ job, compact }: RunScope, { extension, call, replaced }: Caller): Controls {
	function end(how: "abort" | "shutdown"): void {
		job.report({ type: "aborted", reason: abortReason(extension, how, call && describeCall(call.tool, call.args)) });
	}
	return { abort: () => end("abort"), shutdown: () => end("shutdown"), compact, signal: job.signal, ...replaced };
}

/**
 * The context that a hook or tool gets while it serves a run. `own` is the one that the run's session made. An
 * extension may keep it. It then acts on whichever run that extension is serving, and after this run on the main
 * conversation, but for late work of this run's, such as a timer.
 */
function scopedContext<Context extends ExtensionContext>(
	scope: RunScope,
	own: Context,
	controls: Controls,
	replaced: Partial<ExtensionContext> = {},
): Context {
	const { parent, transcript } = scope;
	function target(): Controls {
		const isAfterRun = transcript.isClosed() && services.getStore()?.scope !== scope;
		return currentControls(parent) ?? (isAfterRun ? parent.ctx : controls);
	}
	const acting: Partial<ExtensionContext> = {
		abort: () => target().abort(),
		shutdown: () => target().shutdown(),
		compact: (options) => target().compact(options),
	};

	function partOf(key: string): unknown {
		if (key in acting) return Reflect.get(acting, key);
		// A tool that outlives its run must not find itself in the real project.
		if (key in replaced) return Reflect.get(replaced, key);
		if (isUsersPart(key) || transcript.isClosed()) return Reflect.get(parent.ctx, key);
		if (key === "sessionManager") return sessionView(scope);
		// A check runs between the worker's turns, when its session has no signal.
		return key === "signal" ? (own.signal ?? controls.signal) : Reflect.get(own, key);
	}

	const context = {} as Context;
	for (const key of Object.getOwnPropertyNames(own)) {
		Object.defineProperty(context, key, { enumerable: true, configurable: true, get: () => partOf(key) });
	}
	return context;
}

function askerFor({ job, runs }: RunScope, label: string, isOver: () => boolean): Asker {
	return {
		signal: job.signal,
		run: () => (isOver() ? undefined : findLive(runs.state(), job.run.id)?.run),
		async whileAsking(ask) {
			job.report({ type: "asking", tool: label, open: true });
			try {
				return await ask();
			} finally {
				job.report({ type: "asking", tool: label, open: false });
			}
		},
	};
}

/** Runs a hook or tool in a run's scope. Any dialog that it opens waits its turn and says whose it is. */
export async function serve<Context extends ExtensionContext, Result>(
	scope: RunScope,
	own: Context,
	caller: Caller,
	action: (ctx: Context) => Promise<Result>,
): Promise<Result> {
	let hasReturned = false;
	const isOver = (): boolean => hasReturned;
	const controls = controlsOf(scope, caller);
	const asker = { ...askerFor(scope, caller.call?.tool ?? caller.extension, isOver), lentUi: caller.replaced?.ui };
	const ctx = scopedContext(scope, own, controls, caller.replaced);
	const act = (): Promise<Result> => scope.dialogs.during(asker, () => action(ctx));
	try {
		if (caller.isBuiltin) return await act();
		redirectKeptContexts(scope.parent);
		return await services.run({ scope, controls, isOver }, act);
	} finally {
		hasReturned = true;
	}
}
