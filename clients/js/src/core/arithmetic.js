// Small sums that the director, the breeder and waves share.

/** @param {number} value */
export const clip = (value, least = 0, most = 1) => Math.min(Math.max(value, least), most);

/** @param {number[]} values */
export const sum = (values) => values.reduce((total, value) => total + value, 0);

/** The first of equals. @template T @param {T[]} items @param {(item: T) => number} key @returns {T | undefined} */
export const minBy = (items, key) => items.reduce((best, item) => (key(item) < key(best) ? item : best), items[0]);

/** That share of the way along evenly spaced points. @param {number[]} points @param {number} share */
export function between(points, share) {
  if (points.length < 2) return share;
  const place = clip(share) * (points.length - 1);
  const index = Math.min(Math.floor(place), points.length - 2);
  return points[index] * (index + 1 - place) + points[index + 1] * (place - index);
}

/** The inverse of `between`. @param {number[]} points @param {number} value */
export function shareOf(points, value) {
  if (points.length < 2) return clip(value);
  const passed = points
    .slice(1)
    .map((end, n) => (end === points[n] ? 0 : clip((value - points[n]) / (end - points[n]))));
  return sum(passed) / passed.length;
}
