import type { LiveOutput } from "../../core/ui/transcript/blocks.ts";
import type { Job, Worker } from "../delegate/harness.ts";
import type { Transcripts } from "../runs/transcripts.ts";
import { createTranscripts } from "../runs/transcripts.ts";
import type { Services } from "./run-scope.ts";
import type { PiWorker } from "./worker.ts";
import { startPiWorker } from "./worker.ts";

/** The workers of one session. */
export interface WorkerPool {
	/** Throws if the context of the run to continue is gone. */
	readonly start: (job: Job) => Worker;
	readonly liveOf: (id: string) => LiveOutput | undefined;
	readonly transcripts: Transcripts;
}

export function createWorkerPool(services: Services): WorkerPool {
	const workers = new Map<string, PiWorker>();

	const transcripts = createTranscripts(services.parent);
	return {
		transcripts,
		liveOf: (id) => workers.get(id)?.liveOutput(),
		start(job) {
			const { id } = job.run;
			const worker = startPiWorker(services, job, transcripts.open(job.run, job.continues));
			workers.set(id, worker);
			return {
				...worker,
				close() {
					workers.delete(id);
					return worker.close?.();
				},
			};
		},
	};
}
