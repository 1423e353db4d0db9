/** The width of text in the window's font, without a layout for each text. */

const [FIRST, LAST] = [0x20, 0x7e];
let known: { scale: number; widths: number[]; other: number } | undefined;
let parent: ParentNode | undefined;
let font = '';

/** From now on the font is that of an element's shadow root. */
export function measureIn(root: ShadowRoot): void {
  const { fontSize, fontFamily } = getComputedStyle(root.host);
  if (font && font !== fontSize + fontFamily) known = undefined;
  [parent, font] = [root, fontSize + fontFamily];
}

function measure() {
  const ruler = (parent?.isConnected ? parent : document.body).appendChild(document.createElement('div'));
  ruler.style.cssText = 'position: absolute; visibility: hidden; white-space: pre';
  const letters = Array.from({ length: LAST - FIRST + 1 }, (_, offset) => {
    const letter = ruler.appendChild(document.createElement('div'));
    letter.style.float = 'left';
    letter.textContent = String.fromCharCode(FIRST + offset);
    return letter;
  });
  const widths = letters.map((letter) => letter.getBoundingClientRect().width);
  ruler.remove();
  return { scale: devicePixelRatio, widths, other: Math.max(...widths) };
}

/** Never less than the true width: kerning is left out, and a letter beyond ASCII counts as the widest. */
export function widthOf(text: string): number {
  // A hidden element has no widths.
  if (known?.scale !== devicePixelRatio || !known.other) known = measure();
  let width = 1;
  for (let at = 0; at < text.length; at++) width += known.widths[text.charCodeAt(at) - FIRST] ?? known.other;
  return Math.ceil(width);
}
