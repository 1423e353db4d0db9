/**
 * Whether the texts match a filter. Every word must occur in one of them, `!word` must not occur, and `a|b` accepts
 * either.
 */
export function matchesFilter(filter: string, texts: string[]): boolean {
  const text = texts.join('\n').toLowerCase();
  const occurs = (word: string) => word.split('|').some((choice) => text.includes(choice));
  const isSatisfied = (word: string) => {
    const isNegated = word.length > 1 && word.startsWith('!');
    return isNegated ? !occurs(word.slice(1)) : occurs(word.replace('!', ''));
  };
  return filter.toLowerCase().split(/\s+/).every(isSatisfied);
}
