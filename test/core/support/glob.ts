/** The slowest and plainest glob there is. */
export function globMatches(glob: string, text: string): boolean {
	const from = (pattern: string[], rest: string[]): boolean => {
		if (pattern.length === 0) return rest.length === 0;
		if (pattern[0] === "*") return from(pattern.slice(1), rest) || (rest.length > 0 && from(pattern, rest.slice(1)));
		return rest.length > 0 && (pattern[0] === "?" || pattern[0] === rest[0]) && from(pattern.slice(1), rest.slice(1));
	};
	return from([...glob.toLowerCase()], [...text.toLowerCase()]);
}
