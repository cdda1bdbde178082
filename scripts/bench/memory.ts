import { readdirSync, readFileSync } from "node:fs";

const SAMPLE_MS = 5;

function statusOf(pid) {
	try {
		const status = readFileSync(`/proc/${pid}/status`, "utf8");
		return { pid, parent: status.match(/^PPid:\s+(\d+)/m)[1], kB: Number(status.match(/^VmRSS:\s+(\d+)/m)[1]) };
	} catch {
		// A kernel thread, or a process that has just ended.
		return [];
	}
}

function treeMB(root) {
	const processes = readdirSync("/proc").flatMap((name) => (/^\d+$/.test(name) ? statusOf(name) : []));
	const total = ({ pid, kB }) =>
		processes.filter(({ parent }) => parent === pid).reduce((sum, child) => sum + total(child), kB);
	return total(statusOf(String(root))) / 1024;
}

/** The highest resident size of a process and its descendants while `work` runs. NaN where there is no /proc. */
export async function peakMB(pid, work) {
	if (process.platform !== "linux") return Number.NaN;
	const samples = [];
	const timer = setInterval(() => samples.push(treeMB(pid)), SAMPLE_MS);
	await work().finally(() => clearInterval(timer));
	return Math.max(treeMB(pid), ...samples);
}
