// Formats numbers and words for the page.

import { BLANK } from "constants";

const GROUPED = new Intl.NumberFormat("en-US");

// As Python rounds, so that a value reads the same everywhere: an exact half goes to the even digit.
function rounded(value, places) {
  const isHalf = Number.isInteger(value * 2 ** (places + 1)) && !Number.isInteger(value * 2 ** places);
  return (isHalf ? (2 * Math.round((value * 10 ** places) / 2)) / 10 ** places : value).toFixed(places);
}

export const whole = (value) => (value == null ? BLANK : GROUPED.format(value));
export const decimal = (value) => (typeof value === "number" ? rounded(value, 2).replace(/^-(?=0\.00)/, "").replace("-", "−") : (value ?? BLANK));
export const percent = (share) => (share == null ? BLANK : `${Math.round(100 * rounded(share, 2))}%`);
export const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
export const capital = (text) => text[0].toUpperCase() + text.slice(1);
export const thinned = (step, noun) => (step > 1 ? ` Only one ${noun} in ${step} is drawn.` : "");
export const range = (count) => [...Array(count).keys()];
export const some = (listed, name, most) => listed.slice(0, most).map(name).join(", ") + (listed.length > most ? ` and ${whole(listed.length - most)} more` : "");
export const setName = ({ set, description }) => (description ? `${set}: ${description}` : set);
export const markerName = ({ gene, symbol }) => symbol || gene;

// A long name keeps both ends, since either may tell it apart.
export const shortened = (text, most) => (text.length > most ? `${text.slice(0, most / 2 - 1)}…${text.slice(-most / 2)}` : text);

export function probability(value) {
  if (value == null) return BLANK;
  const text = value < 0.001 ? value.toExponential(1) : rounded(value, 1 - Math.floor(Math.log10(value)));
  return value === 0 ? "< 1e−300" : text.replace("-", "−");
}
