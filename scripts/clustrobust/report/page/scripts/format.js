// Formats numbers and words for the page.

import { BLANK } from "constants";

const GROUPED = new Intl.NumberFormat("en-US");

export const whole = (value) => (value == null ? BLANK : GROUPED.format(value));
export const decimal = (value) => (value == null ? BLANK : value.toFixed(2).replace(/^-(?=0\.00)/, "").replace("-", "−"));
export const percent = (share) => (share == null ? BLANK : `${Math.round(100 * share)}%`);
export const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
export const capital = (text) => text[0].toUpperCase() + text.slice(1);
export const shortened = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);
export const thinned = (step, noun) => (step > 1 ? ` Only one ${noun} in ${step} is drawn.` : "");
export const range = (count) => [...Array(count).keys()];

// The red, green and blue of a colour such as "0072b2" or "#0072b2".
export const rgb = (hex) => hex.match(/\w\w/g).map((pair) => parseInt(pair, 16));

export function probability(value) {
  if (value == null) return BLANK;
  const text = value < 0.001 ? value.toExponential(1) : value.toPrecision(2);
  return text.replace("-", "−");
}
