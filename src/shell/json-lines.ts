import type { Readable } from "node:stream";

/** The lines of a stream of JSON values. Node's readline would also end one at U+2028, which JSON leaves unescaped. */
export async function* jsonLines(input: Readable): AsyncGenerator<string> {
	let unfinished = "";
	for await (const chunk of input.setEncoding("utf8") as AsyncIterable<string>) {
		const lines = chunk.split("\n");
		lines[0] = unfinished + lines[0];
		unfinished = lines.pop() ?? "";
		yield* lines;
	}
	if (unfinished) yield unfinished;
}
