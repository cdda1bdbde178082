/** The colours of pi's theme that we use. */
export type Tone = "text" | "dim" | "accent" | "border" | "success" | "warning" | "error";

export interface Line {
	readonly text: string;
	readonly tone: Tone;
}

/** The terminal's idea of width. */
export interface Screen {
	readonly width: number;
	readonly measure: (text: string) => number;
	readonly truncate: (text: string, width: number) => string;
}

/** Breaks a text into rows of at most `width` columns. */
export type Wrap = (text: string, width: number) => readonly string[];

/** Gives a line its colour. */
export type Paint = (line: Line) => string;

/** The width of text for clients that do not say how wide they are. */
export const PLAIN_WIDTH = 100;

/** The rule above and below something that takes the editor's place. */
export const border = (width: number): Line => ({ text: "─".repeat(width), tone: "border" });
