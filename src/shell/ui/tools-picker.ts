import { getSettingsListTheme } from "@earendil-works/pi-coding-agent";
import { type SettingItem, SettingsList } from "@earendil-works/pi-tui";
import { border } from "../../core/ui/line.ts";
import { pickerHeight, pickerRows } from "../../core/ui/reports.ts";
import type { Orchestrator } from "../orchestrator.ts";
import { drawing, painter } from "./screen.ts";

/** Lets the user choose the tools that the orchestrator keeps. */
export function pickTools({ parent, gate }: Orchestrator): Promise<undefined> {
	const rows = (): SettingItem[] => pickerRows(gate.situation());
	return parent.ctx.ui.custom((tui, theme, _keys, done) => {
		const items = rows();
		function onSwitch(name: string): void {
			gate.dispatch({ type: "toolSwitched", name });
			const now = new Map(rows().map((row) => [row.id, row]));
			for (const item of items) Object.assign(item, now.get(item.id));
		}
		const list = new SettingsList(items, pickerHeight(tui.terminal.rows), getSettingsListTheme(), onSwitch, () =>
			done(undefined),
		);
		const rule = (width: number): string => painter(theme)(border(width));
		return {
			...drawing((width) => [rule(width), ...list.render(width), rule(width)]),
			capturesViewportInput: true,
			handleInput(data) {
				list.handleInput(data);
				tui.requestRender();
			},
		};
	});
}
