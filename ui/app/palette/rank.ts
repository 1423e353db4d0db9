const isAlphanumeric = (character?: string) => !!character && /[\p{L}\p{N}]/u.test(character);

/** The penalty for each way in which a search word can occur in a name. Lower is better. */
const PENALTY = { wholeWord: 0, startOfWord: 1, insideWord: 3 };

function penaltyAt(index: number, word: string, name: string): number {
  if (isAlphanumeric(name[index - 1])) return PENALTY.insideWord;
  return isAlphanumeric(name[index + word.length]) ? PENALTY.startOfWord : PENALTY.wholeWord;
}

/** Returns the penalty of the best occurrence of `word` in `name`, or Infinity if there is none. */
function matchPenalty(word: string, name: string): number {
  let best = Infinity;
  for (let index = name.indexOf(word); index >= 0 && best > 0; index = name.indexOf(word, index + 1)) {
    best = Math.min(best, penaltyAt(index, word, name));
  }
  return best;
}

/**
 * Returns the items whose names contain every word of the search, best first. An exact name wins, then the lowest total
 * penalty, and a name that starts with the search breaks a tie.
 */
export function rank<Item extends { names: string[] }>(items: Item[], search: string): Item[] {
  const query = search.trim().toLowerCase();
  if (!query) return items;
  const words = query.split(/\s+/);
  const scored = items.map((item) => {
    const names = item.names.map((name) => name.toLowerCase());
    if (names.includes(query)) return { item, score: -1 };
    const penalty = words.reduce((sum, word) => sum + Math.min(...names.map((name) => matchPenalty(word, name))), 0);
    return { item, score: penalty + (names.some((name) => name.startsWith(query)) ? 0 : 0.5) };
  });
  return scored
    .filter(({ score }) => score < Infinity)
    .sort((a, b) => a.score - b.score)
    .map(({ item }) => item);
}
