/** Reads a time as `timestamp` writes it, or in ISO 8601. It must name its zone. Returns NaN for anything else. */
export function parseTime(text: string): number {
  const match = /^(\d{4}-\d\d-\d\d)[ T](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(?:Z|UTC|(?:UTC)?([+-]\d\d:\d\d))$/.exec(
    text.trim(),
  );
  return match ? Date.parse(`${match[1]}T${match[2]}${match[3] ?? 'Z'}`) : NaN;
}
