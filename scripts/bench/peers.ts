// Measures this package beside its peers, in the real pi against a scripted model with no latency.
// Options: --only a,b  --runs N  --cache DIR (keeps the installs)  --checkout (uses ./dist, unpacked)
import { existsSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, cpus, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { PI_VERSION, ROOT } from "../../test/support/sandbox.ts";
import { CONTENDERS, EXTENSIONS, OURS } from "./contenders.ts";
import { installPacked, installPinned } from "./install.ts";
import { captureRequests, measureMemory, measureStart, measureTasks, ownBytes } from "./measure.ts";
import { median, table } from "./report.ts";

// One start varies by tens of milliseconds, which is as much as the figure being measured.
const STARTS_PER_RUN = 8;
const NAMES = CONTENDERS.map(({ name }) => name);

function readOptions() {
	const options = {
		only: { type: "string", default: NAMES.join() },
		runs: { type: "string", default: "5" },
		cache: { type: "string" },
		checkout: { type: "boolean" },
	};
	const { values } = parseArgs({ options });
	const only = values.only.split(",");
	const unknown = only.find((name) => !NAMES.includes(name));
	if (unknown !== undefined) throw new Error(`Unknown contender "${unknown}". Choose from ${NAMES.join(", ")}.`);
	if (!/^[1-9]\d*$/.test(values.runs)) throw new Error("--runs takes a positive whole number.");
	if (values.checkout && only.includes(OURS) && !existsSync(join(ROOT, "dist/extension.js"))) {
		throw new Error("--checkout needs dist: run `npm run build` first.");
	}
	return { ...values, only, runs: Number(values.runs) };
}

/** Measures every subject once per round, each round starting one further on, so that drift favours nobody. */
async function interleave(subjects, rounds, measure) {
	const results = subjects.map(() => []);
	for (let round = 0; round < rounds; round++) {
		for (const offset of subjects.keys()) {
			const index = (round + offset) % subjects.length;
			results[index].push(await measure(subjects[index]));
		}
		process.stderr.write(".");
	}
	return results;
}

async function measureSetUp(contenders, extensions, temporaryFolder, runs) {
	const subjects = contenders.map((each) => ({ ...each, packages: [...extensions, each.folder], temporaryFolder }));
	const all = [{ name: "pi", packages: extensions, temporaryFolder }, ...subjects];
	// Goes first because it also warms jiti's cache.
	const [[baseRequests], ...requests] = await interleave(all, 1, captureRequests);
	const [baseStarts, ...starts] = await interleave(all, runs * STARTS_PER_RUN, measureStart);
	const [basePeaks, ...peaks] = await interleave(all, runs, measureMemory);
	const tasks = await interleave(subjects, runs, measureTasks);
	const samples = subjects.map(({ name, policy }, index) => [
		name,
		{
			start: starts[index].map((ms, round) => ms - baseStarts[round]),
			one: tasks[index].map(({ one }) => one),
			eight: tasks[index].map(({ eight }) => eight),
			memory: peaks[index].map((megabytes, round) => megabytes - basePeaks[round]),
			ownBytes: requests[index].map((captured) => ownBytes(captured, baseRequests, policy)),
			workerBytes: requests[index].map(({ workerBytes }) => workerBytes),
		},
	]);
	const baseline = `starts in ${median(baseStarts).toFixed()} ms and peaks at ${median(basePeaks).toFixed()} MB`;
	return `${baseline}.\n\n${table(Object.fromEntries(samples))}`;
}

async function benchmark({ only, runs, checkout, cache: keptCache }) {
	const temporaryFolder = mkdtempSync(join(tmpdir(), "bench-"));
	process.on("exit", () => rmSync(temporaryFolder, { recursive: true, force: true, maxRetries: 5 }));
	process.on("SIGINT", () => process.exit(130));
	const cache = resolve(keptCache ?? join(temporaryFolder, "packages"));
	mkdirSync(cache, { recursive: true });

	console.error("Installing...");
	const installOurs = () => (checkout ? ROOT : installPacked(cache));
	const contenders = CONTENDERS.filter(({ name }) => only.includes(name)).map((contender) => ({
		...contender,
		folder: contender.folder ?? (contender.spec ? installPinned(cache, contender.spec) : installOurs()),
	}));
	const extensions = EXTENSIONS.map((spec) => installPinned(cache, spec));

	console.log(`pi ${PI_VERSION}, Node ${process.version}, ${availableParallelism()} cores of ${cpus()[0]?.model}.`);
	console.log(`Medians of ${runs} runs, and of ${runs * STARTS_PER_RUN} starts with a 95% confidence interval.`);
	console.log(`\n\nPlain pi ${await measureSetUp(contenders, [], temporaryFolder, runs)}\n`);
	console.log(
		`\n\npi with ${EXTENSIONS.join(" and ")} ${await measureSetUp(contenders, extensions, temporaryFolder, runs)}`,
	);
}

try {
	await benchmark(readOptions());
} catch (error) {
	console.error(`\n${error.message}`);
	process.exitCode = 1;
}
