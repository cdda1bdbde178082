import { existsSync } from "node:fs";
import { MAX_IGNORED_FILES } from "../../../core/changes/watch/coverage.ts";
import {
	allFound,
	type Found,
	foldersToWalk,
	ignoredPlaces,
	type Listing,
	listingOf,
} from "../../../core/changes/watch/listing.ts";
import { errorText } from "../../../core/text.ts";
import { inSlices } from "../../event-loop.ts";
import { inspect } from "./blobs.ts";
import { smallContents, walk } from "./walk.ts";

/** Lists what git does not look into. A place that was passed over stays so while it exists, or its files would look new. */
export async function completeListing(
	first: Found,
	passedBefore: readonly string[],
	isLeftOut: (path: string) => boolean,
): Promise<Listing> {
	const top = { ...first, passedOver: [...passedBefore, ...first.passedOver].filter(existsSync) };
	const walks: Partial<Found>[] = [];
	for (const folder of foldersToWalk(top, isLeftOut))
		walks.push(
			await walk(folder, isLeftOut).catch((error) => ({ passedOver: [folder], problems: [errorText(error)] })),
		);
	const found = allFound([top, ...walks]);

	// Single files such as .env get their room before the folders do.
	const places = ignoredPlaces(found, isLeftOut);
	const contents = new Map<string, string[] | undefined>();
	let room = MAX_IGNORED_FILES;
	await inSlices(new Set([...places.filter(inspect), ...places]), (place) => {
		const files = room > 0 ? smallContents(place) : undefined;
		contents.set(place, files);
		room -= files?.length ?? 0;
	});
	return listingOf(found, contents, isLeftOut);
}
