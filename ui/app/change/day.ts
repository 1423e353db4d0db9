function dayOf(at: number): string {
  const date = new Date(at);
  const parts = [date.getFullYear(), date.getMonth() + 1, date.getDate()];
  return parts.map((part) => String(part).padStart(2, '0')).join('-');
}

/** The local date, as `2026-12-31`, unless it is today's. */
export function earlierDay(at: number, now: number): string | undefined {
  const day = dayOf(at);
  return day === dayOf(now) ? undefined : day;
}
