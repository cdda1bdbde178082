import type { FailedRequest, RateLimit } from "./rate-limit.ts";

/** A worker's latest request, and what its next one may do. */
export interface Requesting {
	readonly response: Omit<FailedRequest, "message">;
	/** Set if the provider has refused it for going too fast. */
	readonly limit?: RateLimit;
	readonly hasTools: boolean;
}

export type RequestEvent =
	| { readonly type: "sent" | "toolsWithdrawn" }
	| { readonly type: "responded"; readonly response: Requesting["response"] }
	| { readonly type: "ended"; readonly limit?: RateLimit };

export const NOTHING_SENT: Requesting = { response: {}, hasTools: true };

export function reduceRequesting(state: Requesting, event: RequestEvent): Requesting {
	switch (event.type) {
		case "sent":
			return { ...NOTHING_SENT, hasTools: state.hasTools };
		case "responded":
			return { ...state, response: event.response };
		case "ended":
			return { ...state, limit: event.limit };
		case "toolsWithdrawn":
			return { ...state, hasTools: false };
	}
}
