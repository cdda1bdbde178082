import type { Agent, AgentMessage, StreamFn } from "@earendil-works/pi-agent-core";
import { textOf } from "../../../core/pi/messages.ts";
import type { Parent } from "../parent.ts";
import { wrapMethod } from "../wrap-method.ts";
import { replyStream } from "./reply-stream.ts";

// pi has no event at these points of its loop, or only one that costs too much, so the agent's own fields are wrapped.

/**
 * Puts `intercept` between the agent's loop and its provider. Compaction picks its credentials by the identity of the
 * stream function, so the function is swapped only for the instant in which a starting loop reads it.
 */
export function interceptRequests(agent: Agent, intercept: (send: StreamFn) => StreamFn): () => void {
	function swapping(start: (...args: never[]) => Promise<void>): (...args: never[]) => Promise<void> {
		return (...args) => {
			const send = agent.streamFunction;
			agent.streamFunction = intercept(send);
			try {
				return start(...args);
			} finally {
				agent.streamFunction = send;
			}
		};
	}
	const restorePrompt = wrapMethod(agent, "prompt", (prompt) => swapping(prompt) as Agent["prompt"]);
	const restoreContinue = wrapMethod(agent, "continue", swapping);
	return () => {
		restorePrompt();
		restoreContinue();
	};
}

/**
 * Lets the loop go without the messages of a request that will not be sent. Any other caller gets them, as does a
 * function that someone has wrapped around this one.
 */
export function skipPreparation(agent: Agent, isNeedless: () => boolean): () => void {
	const restore = wrapMethod(agent, "transformContext", (transform) => async (messages, signal) => {
		const isForLoop = agent.transformContext === ours && signal !== undefined && signal === agent.signal;
		return isForLoop && isNeedless() ? [] : transform(messages, signal);
	});
	const ours = agent.transformContext;
	return restore;
}

/** The conversation is taken from this point of the loop, after the hooks that redact it. */
export async function requestPreparationWorks({
	session: { agent, extensionRunner: runner },
}: Parent): Promise<boolean> {
	const redacted: AgentMessage = { role: "user", content: "redacted", timestamp: 0 };
	const { emitContext } = runner;
	runner.emitContext = async () => [redacted];
	let prepared: Promise<AgentMessage[]> | undefined;
	try {
		prepared = agent.transformContext?.([]);
	} finally {
		runner.emitContext = emitContext;
	}
	return (await prepared)?.includes(redacted) === true;
}

/** A spare agent of the session's kind must take a reply from us, tell us of its turn, and hear a steer. */
export async function turnHooksWork({ session: { agent } }: Parent): Promise<boolean> {
	if (typeof agent.finishTurn !== "function" || typeof agent.clearSteeringQueue !== "function") return false;
	const AgentClass = agent.constructor as typeof Agent;
	const spare = new AgentClass({ streamFn: () => Promise.reject(new Error("A probe sends no request.")) });
	const seen: string[] = [];
	interceptRequests(spare, () => (model, { messages }) => {
		seen.push(...messages.map(({ content }) => textOf(content)));
		return replyStream(model, "reply", []);
	});
	wrapMethod(spare, "finishTurn", () => async ({ message }) => {
		seen.push(textOf(message.content));
		return undefined;
	});
	spare.steer({ role: "user", content: "steer", timestamp: 0 });
	await spare.prompt("prompt");
	return seen.join(" ") === "prompt steer reply";
}
