// Numbers and times, as a designer reads them.

export const NONE = "–";

const signs = (text) => text.replace("-", "−");
const orNone = (format) => (value) =>
  value === undefined || value === null ? NONE : format(value);

export const count = (value) => value.toLocaleString("en");
export const counted = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
export const level = orNone((value) => signs((Math.round(value * 100) / 100 + 0).toFixed(2)));
export const tenths = orNone((value) => value.toFixed(1));
export const signed = (value) => (value >= 0.005 ? "+" : "") + level(value);

export const shareOf = (part, whole) => (whole ? Math.min(part / whole, 1) : undefined);

/** Only all is 100%, and only none is 0%. */
export const percent = orNone((share) => {
  if (share > 0 && share < 0.005) return "<1%";
  return share >= 0.995 && share < 1 ? ">99%" : `${Math.round(share * 100)}%`;
});

export const odds = orNone((share) =>
  share > 0 && share < 0.0005 ? "<0.1%" : `${(share * 100).toFixed(1)}%`,
);

/** In the game's own units, whose size is unknown. */
export const amount = orNone((value) => {
  const size = Math.abs(value);
  if (size >= 1e9 || (size > 0 && size < 1e-4)) return signs(value.toExponential(2));
  return signs(
    value.toLocaleString(
      "en",
      size >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 },
    ),
  );
});

export const time = orNone((when) => {
  const date = new Date(when);
  const isToday = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(
    [],
    isToday ? { timeStyle: "medium" } : { dateStyle: "medium", timeStyle: "short" },
  );
});
