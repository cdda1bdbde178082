import type { Run } from "../runs/run.ts";
import { count, inert, listFirst } from "../text.ts";
import type { Conversation, Image } from "./conversation.ts";
import { imagesOf, isSpoken } from "./conversation.ts";
import { framedItem } from "./frames.ts";
import type { Attachment } from "./passage.ts";
import { wholeRun } from "./past-runs.ts";

const LISTED_IMAGES = 5;

/** Runs that are at work share this file, so it holds the whole conversation, whatever each of them lacks. */
function wholeFile({ items }: Conversation, runs: readonly Run[]): Attachment {
	const parts = [...items.filter(isSpoken).map((item) => framedItem(item)), ...runs.map(wholeRun)];
	return { name: "earlier.txt", content: parts.join("\n"), encoding: "utf8" };
}

/** The latest come first. An image has the same name in every brief, so the host need write it only once. */
function imageFiles({ items }: Conversation, wanted: readonly Image[]): Attachment[] {
	const isWanted = new Set(wanted);
	const files = items.flatMap(imagesOf).flatMap((image, index): Attachment[] => {
		const name = `image-${index + 1}-${image.data.length}.${image.mimeType.replace(/^.*\/|\W/g, "")}`;
		return isWanted.has(image) ? [{ name, content: image.data, encoding: "base64" }] : [];
	});
	return files.reverse();
}

/** Says what was cut and how to get it. Without a folder that it can read, a worker can only ask. */
export function leftOut(
	conversation: Conversation,
	runs: readonly Run[],
	cuts: readonly string[],
	images: readonly Image[],
): { lines: string[]; attachments: Attachment[] } {
	const { folder } = conversation;
	const lines: string[] = [];
	const attachments: Attachment[] = [];
	function mention(what: string, makeFiles: () => Attachment[]): void {
		const files = folder ? makeFiles() : [];
		const paths = listFirst(files, LISTED_IMAGES, ({ name }) => inert(`${folder}/${name}`));
		lines.push(`Left out: ${what}. If you need them${folder ? `: ${paths}` : ", ask."}`);
		attachments.push(...files);
	}
	if (cuts.length > 0) mention(cuts.join(", "), () => [wholeFile(conversation, runs)]);
	if (images.length > 0) {
		mention(`${count(images.length, "image")} of earlier messages`, () => imageFiles(conversation, images));
	}
	return { lines, attachments };
}
