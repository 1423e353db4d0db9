/** Draws a row's cells by hand. As Svelte's blocks, they would take half of the time to a new table. */

import { widthOf } from '../shared/measure.js';

export interface Cell {
  text: string;
  className: string;
  /** The width for its text, if that needs more. */
  room?: number;
}

const MOST_LETTERS = 16;
const drawn = new WeakMap<Element, Cell>();

/** Text gives way in its middle, since names and image tags differ at the end. All of it stays, for a screen reader. */
function shortened(text: string, room: number): [Node, string] {
  const letters = [...text.slice(-2 * MOST_LETTERS)].slice(-MOST_LETTERS);
  while (letters.length && widthOf(letters.join('')) > room * 0.45) letters.shift();
  const [head, tail] = [document.createElement('span'), letters.join('')];
  head.className = 'start';
  head.style.maxWidth = `${room - widthOf(tail)}px`;
  head.textContent = text.slice(0, text.length - tail.length);
  return [head, tail];
}

function draw(element: Element, cell: Cell) {
  const [{ text, className, room }, before] = [cell, drawn.get(element)];
  drawn.set(element, cell);
  if (className !== before?.className) element.className = className;
  if (text === before?.text && room === before.room) return;
  if (room === undefined) element.removeAttribute('title');
  else element.setAttribute('title', text);
  // A sentence is read from its start.
  if (room === undefined || text.includes(' ')) element.textContent = text;
  else element.replaceChildren(...shortened(text, room));
}

function newCell(): Element {
  const element = document.createElement('div');
  element.setAttribute('role', 'gridcell');
  return element;
}

/** If the row has a cell that is not drawn here, it is put at `otherAt`. */
export function drawCells(row: Element, cells: Cell[], otherAt: number): void {
  const children = [...row.children];
  const [own, other] = [children.filter((it) => drawn.has(it)), children.find((it) => !drawn.has(it))];
  own.splice(cells.length).forEach((it) => it.remove());
  cells.forEach((cell, at) => draw((own[at] ??= row.appendChild(newCell())), cell));
  if (other && row.children[otherAt] !== other) row.insertBefore(other, own[otherAt] ?? null);
}
