/** A screen on which every character is one column wide. */
export const plainScreen = (width) => ({
	width,
	measure: (text) => text.length,
	truncate: (text, most) => text.slice(0, most),
});

export const wrap = (text, width) => text.match(new RegExp(`.{1,${width}}`, "g")) ?? [""];

export const paint = ({ text, tone }) => `${tone}:${text}`;
