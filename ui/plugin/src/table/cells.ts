/** Draws a row's cells with DOM calls. As Svelte blocks, they would take half of the time that a new table needs. */

import { widthOf } from '../shared/measure.js';

export interface Cell {
  text: string;
  /** A word that CSS draws at the end of the cell, so that it is not part of the text. */
  badge?: string;
  className: string;
  /** The width available for the text. It is set only if the text is wider. */
  maxTextWidth?: number;
}

const MAX_TAIL_LENGTH = 16;
const drawnCells = new WeakMap<Element, Cell>();

/**
 * Truncates text in the middle, because names and image tags differ at the end. CSS clips the start, so the whole text
 * stays in the DOM for screen readers.
 */
function truncateMiddle(text: string, maxTextWidth: number): [Node, string] {
  const letters = [...text.slice(-2 * MAX_TAIL_LENGTH)].slice(-MAX_TAIL_LENGTH);
  while (letters.length && widthOf(letters.join('')) > maxTextWidth * 0.45) letters.shift();
  const tail = letters.join('');
  const head = document.createElement('span');
  head.className = 'start';
  head.style.maxWidth = `${maxTextWidth - widthOf(tail)}px`;
  head.textContent = text.slice(0, text.length - tail.length);
  return [head, tail];
}

function draw(element: Element, cell: Cell) {
  const { text, badge, className, maxTextWidth } = cell;
  const previous = drawnCells.get(element);
  drawnCells.set(element, cell);
  if (className !== previous?.className) element.className = className;
  if (badge) element.setAttribute('data-badge', badge);
  else if (previous?.badge) element.removeAttribute('data-badge');
  if (text === previous?.text && maxTextWidth === previous.maxTextWidth) return;
  if (maxTextWidth === undefined) element.removeAttribute('title');
  else element.setAttribute('title', text);
  // A sentence is read from its start, so it is clipped at the end instead.
  if (maxTextWidth === undefined || text.includes(' ')) element.textContent = text;
  else element.replaceChildren(...truncateMiddle(text, maxTextWidth));
}

function newCell(): Element {
  const element = document.createElement('div');
  element.setAttribute('role', 'gridcell');
  return element;
}

/** Updates the row's cells. If the row has a cell that Svelte draws, that cell is moved to `foreignIndex`. */
export function drawCells(row: Element, cells: Cell[], foreignIndex: number): void {
  const children = [...row.children];
  const own = children.filter((child) => drawnCells.has(child));
  const foreign = children.find((child) => !drawnCells.has(child));
  for (const surplus of own.splice(cells.length)) surplus.remove();
  cells.forEach((cell, index) => {
    const element = own[index] ?? row.appendChild(newCell());
    own[index] = element;
    draw(element, cell);
  });
  if (foreign && row.children[foreignIndex] !== foreign) row.insertBefore(foreign, own[foreignIndex] ?? null);
}
