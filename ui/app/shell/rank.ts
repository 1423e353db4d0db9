/** The items whose names fit the search, best first: a whole name, a name's start, then every word anywhere. */
export function rank<Item extends { names: string[] }>(items: Item[], search: string): Item[] {
  const wanted = search.trim().toLowerCase();
  if (!wanted) return items;
  const words = wanted.split(/\s+/);
  const tiers: Item[][] = [[], [], []];
  for (const item of items) {
    const names = item.names.map((name) => name.toLowerCase());
    const fits = [
      names.includes(wanted),
      names.some((name) => name.startsWith(wanted)),
      words.every((word) => names.some((name) => name.includes(word))),
    ];
    tiers[fits.indexOf(true)]?.push(item);
  }
  return tiers.flat();
}
