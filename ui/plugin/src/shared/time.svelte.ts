/** Formats times in the chosen time zone. */

/** Reads a named zone's offset. Intl takes megabytes of memory, so the system's zone does without it. */
let namedZone = $state.raw<Intl.DateTimeFormat>();

/** Takes an IANA name, such as `UTC` or `Asia/Tokyo`. An empty or unknown name stands for the system's zone. */
export function setTimeZone(timeZone: string): void {
  try {
    namedZone = timeZone ? new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' }) : undefined;
  } catch {
    namedZone = undefined;
  }
}

function offsetMinutes(at: number): number {
  if (!namedZone) return -new Date(at).getTimezoneOffset();
  const [, sign = '+', hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(namedZone.format(at)) ?? [];
  return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
}

/** The date and the time on a clock in the zone, as `2026-12-31T23:59:59.000`. */
const wallClock = (at: number) => new Date(at + offsetMinutes(at) * 60_000).toISOString().slice(0, -1);

/** Such as `2026-12-31`. */
export const dateOf = (at: number) => wallClock(at).slice(0, -13);

/** Such as `23:59:59`. */
export const timeOfDay = (at: number) => wallClock(at).slice(-12, -4);

/** Such as `2026-12-31 23:59:59 UTC+01:00`. */
export function timestamp(at: number): string {
  const offset = offsetMinutes(at);
  const hoursAndMinutes = new Date(Math.abs(offset) * 60_000).toISOString().slice(11, 16);
  const suffix = offset ? `${offset < 0 ? '-' : '+'}${hoursAndMinutes}` : '';
  return `${dateOf(at)} ${timeOfDay(at)} UTC${suffix}`;
}

/** Both ends are in milliseconds since the epoch. */
export interface TimeRange {
  from: number;
  to: number;
}

/** Such as `12:00:00 to 12:15:00`, with the dates unless all of it is today. */
export function rangeLabel({ from, to }: TimeRange): string {
  const isToday = [from, to].every((at) => dateOf(at) === dateOf(Date.now()));
  return [from, to].map((at) => (isToday ? timeOfDay(at) : `${dateOf(at)} ${timeOfDay(at)}`)).join(' to ');
}
