// Arrays as sets, and ranges of tokens or characters.

/** @template T @param {T[]} one @param {T[]} other */
export const overlaps = (one, other) => one.some((member) => other.includes(member));

/** @template T @param {T[]} one @param {T[]} other */
export const union = (one, other) => [...new Set([...one, ...other])];

/** @template T @param {T[]} members @param {T[]} removed */
export const without = (members, removed) => members.filter((member) => !removed.includes(member));

/** Return the numbers between two ends, both included, in ascending order. @param {number} from @param {number} to */
export const range = (from, to) => Array.from({ length: Math.abs(to - from) + 1 }, (_, at) => Math.min(from, to) + at);

/** @template {string} Key @param {Record<Key, unknown>} table */
export const keysOf = (table) => /** @type {Key[]} */ (Object.keys(table));
