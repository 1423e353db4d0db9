// Assertions that later fields do not fail.

const show = (value) => JSON.stringify(value, (_, part) => (typeof part === 'function' ? String(part) : part));

/** An object may have more fields than expected; an array may not be longer. A function is a condition. */
export function fits(actual, expected) {
  if (typeof expected === 'function') return actual !== undefined && !!expected(actual);
  if (expected === null || typeof expected !== 'object') return actual === expected;
  if (actual === null || typeof actual !== 'object' || Array.isArray(actual) !== Array.isArray(expected)) return false;
  if (Array.isArray(expected) && actual.length !== expected.length) return false;
  return Object.entries(expected).every(([key, part]) => fits(actual[key], part));
}

export function expect(actual, expected) {
  if (!fits(actual, expected)) throw new Error(`expected ${show(expected)}\nand saw ${show(actual)}`);
  return actual;
}

/** Asks until the answer fits. */
export async function until(probe, expected) {
  for (const deadline = Date.now() + 70_000; ; await new Promise((again) => setTimeout(again, 20))) {
    const actual = await probe();
    if (fits(actual, expected) || Date.now() > deadline) return expect(actual, expected);
  }
}

export const failure = (promise) =>
  promise.then(
    (result) => expect(result, () => false),
    (error) => error,
  );

export const text = (value) => typeof value === 'string' && value !== '';
export const count = (value) => Number.isInteger(value) && value >= 0;
export const recent = (at) => Number.isInteger(at) && Math.abs(Date.now() - at) < 3_600_000;
export const some = (expected) =>
  Object.assign((list) => list.some((item) => fits(item, expected)), { toString: () => `some ${show(expected)}` });

export const LIVE = {
  state: 'live',
  error: null,
  staleSince: null,
  nextRetryAt: null,
  login: null,
  expected: (value) => value === null || count(value),
  stopReason: null,
};
