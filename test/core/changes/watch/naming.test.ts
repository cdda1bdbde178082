import { expect, test } from "vitest";
import { NAMED, namesIn, namingOf } from "../../../../src/core/changes/watch/naming.ts";

test.each([
	["rm a.js src/b;cat<a.js", ["rm", "a.js", "src/b", "cat"]],
	["rm src/x/*.js a?/b $file", ["rm", "src/x/", "."]],
	["rm *.log", ["rm", "."]],
	[`rm "a b" 'c d'`, ["rm", "a b", "a", "b", "c d", "c", "d"]],
	["rm a\\ b", ["rm", "a b", "a", "b"]],
	[`node -e "drop('a')"`, ["node", "-e", "drop('a')", "drop", "a"]],
	["cd  src && cd 'x y' && rm a/~ /b ~/c", ["src/x y/rm", "src/x y/a/~", "/b", "~/c"]],
	["cd src; cd /p; rm a", ["/p/rm", "/p/a"]],
	["abcd e", ["abcd", "e"]],
])("the command %s may name these paths", (command, names) => expect(namesIn(command)).toEqual(names));

test("only the first 1,000 names of a command count", () => {
	expect(namesIn(Array.from({ length: 1001 }, (_, index) => index).join(" "))).toHaveLength(1000);
});

test.each([
	["sed -i s/a/b/ web/index.ts", "exactly"],
	["cat ./api/..//web/index.ts", "exactly"],
	["cd web && rm index.ts", "exactly"],
	["rm /p/web/index.ts", "exactly"],
	["perl -pi web/*.ts", "byFolder"],
	["prettier --write /p/web", "byFolder"],
	["find . -name index.ts -delete", "byLastName"],
	["cat index.ts", "byLastName"],
	["sed -i s/a/b/ api/index.ts", "not"],
	["cd api && rm index.ts", "not"],
	["npm run web", "not"],
	["eslint ./ /p ../", "not"],
	["cat x/c:/p/web/index.ts", "not"],
])("%s names /p/web/index.ts: %s", (command, how) => {
	expect(namingOf(command, "/p")("/p/web/index.ts")).toBe(NAMED[how]);
});

test.each([String.raw`del web\index.ts`, String.raw`del C:\p\web\index.ts`])(
	"%s names a file on Windows",
	(command) => {
		expect(namingOf(command, String.raw`C:\p`)(String.raw`C:\p\web\index.ts`)).toBe(NAMED.exactly);
	},
);
