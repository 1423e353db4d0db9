/** The minimum length of `start`. A shorter one would be hardly longer than its ellipsis. */
const MIN_START_LENGTH = 6;
/** A word with a number, such as `prod-2`, is preferred to a word alone. */
const LAST_WORD_PATTERNS = [/[\p{L}\p{N}]{1,8}-\d{1,4}$/u, /[\p{L}\p{N}]{1,8}$/u];

/**
 * Splits a context's label for truncation, such as into `data-platform-`, `prod` and ` · eu-west-1`. Only `start` is
 * truncated, because labels differ most in their last word and in the qualifier.
 */
export function splitLabel(label: string): { start: string; end: string; qualifier: string } {
  const separator = label.indexOf(' · ');
  const name = separator > 0 ? label.slice(0, separator) : label;
  const qualifier = label.slice(name.length);
  const lastWords = LAST_WORD_PATTERNS.flatMap((pattern) => pattern.exec(name)?.[0] ?? []);
  const lastWord = lastWords.find((word) => name.length - word.length >= MIN_START_LENGTH) ?? '';
  const end = label.length > 16 ? lastWord : '';
  return { start: name.slice(0, name.length - end.length), end, qualifier };
}
