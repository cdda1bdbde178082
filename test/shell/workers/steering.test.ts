import { crc32, deflateSync } from "node:zlib";
import { expect, test } from "vitest";
import { handingOff } from "../../support/conversation.ts";
import { bash, scene, until } from "../../support/scene.ts";

/** A black PNG that is one pixel high. */
function widePng(width) {
	const uint32 = (value) => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
	function chunk(type, data) {
		const body = Buffer.concat([Buffer.from(type), data]);
		return Buffer.concat([uint32(data.length), body, uint32(crc32(body))]);
	}
	return Buffer.concat([
		Buffer.from("89504e470d0a1a0a", "hex"),
		chunk("IHDR", Buffer.concat([uint32(width), uint32(1), Buffer.from([8, 0, 0, 0, 0])])),
		chunk("IDAT", deflateSync(Buffer.alloc(width + 1))),
		chunk("IEND", Buffer.alloc(0)),
	]);
}

test("an image that is typed during a run is resized for the worker, as pi would", async () => {
	const box = await scene();
	const pi = box.start();
	const working = pi.work(bash("touch ../begun; until [ -e ../go ]; do sleep 0.01; done"));
	await until(() => box.exists("../begun"));
	const images = [{ type: "image", mimeType: "image/png", data: widePng(2500).toString("base64") }];
	await pi.send("prompt", { message: "Like this", images, streamingBehavior: "steer" });
	box.write({ "../go": "" });
	await working;
	expect(box.workerRequests()[1].last).toMatch(/Like this.*original 2500x1/s);
});

test("messages that come while several workers start reach each of them once and in order", async () => {
	const sending = `let hasSent = false;
		pi.on("tool_execution_update", ({ toolName }) => {
			if (toolName !== "delegate" || hasSent) return;
			hasSent = true;
			pi.sendUserMessage("FIRST", { deliverAs: "steer" });
			setImmediate(() => pi.sendUserMessage("SECOND", { deliverAs: "steer" }));
		});`;
	const box = await handingOff({
		extensions: { "sending.ts": sending },
		worker: ({ turn }) => (turn === 0 ? bash("true") : "Done."),
	});
	box.next({ tasks: [..."abcdef"].map((task) => ({ task })) });
	await box.start().prompt("Clean up");
	const heard = box
		.workerRequests()
		.filter(({ turn }) => turn === 1)
		.map(({ users }) => users.join().match(/FIRST|SECOND/g));
	expect(heard).toEqual(Array(6).fill(["FIRST", "SECOND"]));
});
