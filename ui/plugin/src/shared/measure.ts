/** Estimates the width of text from cached character widths, so that no text needs a layout of its own. */

const FIRST_PRINTABLE = 0x20;
const LAST_PRINTABLE = 0x7e;
let cache: { scale: number; widths: number[]; widest: number } | undefined;
let parent: ParentNode | undefined;
let font = '';

/** Makes later measurements use the font of an element's shadow root. */
export function measureIn(root: ShadowRoot): void {
  const { fontSize, fontFamily } = getComputedStyle(root.host);
  if (font && font !== fontSize + fontFamily) cache = undefined;
  parent = root;
  font = fontSize + fontFamily;
}

function measureCharacters() {
  const ruler = (parent?.isConnected ? parent : document.body).appendChild(document.createElement('div'));
  ruler.style.cssText = 'position: absolute; visibility: hidden; white-space: pre';
  const letters = Array.from({ length: LAST_PRINTABLE - FIRST_PRINTABLE + 1 }, (_, offset) => {
    const letter = ruler.appendChild(document.createElement('div'));
    letter.style.float = 'left';
    letter.textContent = String.fromCharCode(FIRST_PRINTABLE + offset);
    return letter;
  });
  const widths = letters.map((letter) => letter.getBoundingClientRect().width);
  ruler.remove();
  return { scale: devicePixelRatio, widths, widest: Math.max(...widths) };
}

/** Never returns less than the true width: it ignores kerning, and counts a non-ASCII character as the widest. */
export function widthOf(text: string): number {
  // Inside a hidden element every width measures 0, so such a result is not reused.
  if (cache?.scale !== devicePixelRatio || !cache.widest) cache = measureCharacters();
  let width = 1;
  for (let index = 0; index < text.length; index++)
    width += cache.widths[text.charCodeAt(index) - FIRST_PRINTABLE] ?? cache.widest;
  return Math.ceil(width);
}
