// <kubetend-panel>, with no knowledge of what is inside it.
import { expect, some, until } from './expect.js';
import { KubetendPanel } from '../kubetend/panel.js';

const inside = (panel, css) => [...panel.shadowRoot.querySelectorAll(css)].filter((it) => it.getClientRects().length);
const shows = (panel, word) => inside(panel, '*').some((it) => it.innerText?.includes(word));

function add(section, properties) {
  const panel = Object.assign(document.createElement('kubetend-panel'), properties);
  if (section) panel.setAttribute('section', section);
  return document.body.appendChild(panel);
}

export async function* section({ api, namespace }) {
  yield 'config rename-context b unwatched';
  await until(api.listContexts, { contexts: some({ id: 'unwatched' }) });
  await api.startWatcher({ context: 'a', resource: 'configmaps', namespace });
  const panel = add('contexts');
  expect(panel instanceof KubetendPanel, true);
  await until(() => shows(panel, 'unwatched'), true);
  panel.setAttribute('section', 'watchers');
  await until(() => [shows(panel, 'configmaps'), shows(panel, 'unwatched')], [true, false]);
  panel.removeAttribute('section');
  await until(() => shows(panel, 'unwatched'), true);
}

export async function style() {
  const panel = add();
  expect(panel.offsetHeight, 480);
  for (const [variable, property, value] of [
    ['--kt-background', 'backgroundColor', 'rgb(1, 2, 3)'],
    ['--kt-text', 'color', 'rgb(4, 5, 6)'],
    ['--kt-font', 'fontFamily', 'cursive'],
    ['--kt-font-size', 'fontSize', '19px'],
  ]) {
    document.documentElement.style.setProperty(variable, value);
    await until(() => [panel, ...inside(panel, '*')].map((it) => getComputedStyle(it)[property]), some(value));
  }
}

/** Presses the least pressed button until one asks for a path. There is no context for a button to act on. */
export async function* pickPath({ api, home }) {
  yield 'config unset contexts';
  await until(api.listContexts, { contexts: [] });
  const [path, purposes, presses] = [`${home}picked`, [], new Map()];
  const panel = add('contexts', { pickPath: async (purpose) => (purposes.push(purpose), path) });
  const times = (button) => presses.get(button.textContent) ?? 0;
  const press = () => {
    const buttons = inside(panel, 'button:enabled, [role=button], [role=tab], [role=menuitem]');
    const button = buttons.findLast((it) => times(it) === Math.min(...buttons.map(times)));
    if (button && !purposes.length) {
      presses.set(button.textContent, times(button) + 1);
      button.click();
    }
    return purposes[0];
  };
  await until(press, (purpose) => ['file', 'folder', 'save'].includes(purpose));
  await until(() => shows(panel, path) || inside(panel, 'input').some((field) => field.value === path), true);
}
