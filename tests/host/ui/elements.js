import './kubetend/context-picker.js';
import './kubetend/log.js';
import './kubetend/table.js';
import './kubetend/terminal.js';

const element = (name) => document.querySelector(`kubetend-${name}`);
const point = (name, attributes) => Object.entries(attributes).forEach((entry) => element(name).setAttribute(...entry));

addEventListener('kubetend-change', ({ detail }) => (element('table').contexts = detail));
addEventListener('kubetend-open', ({ detail: { context, namespace, name } }) => {
  point('log', { context, namespace, target: `pod/${name}` });
  point('terminal', { context, namespace, pod: name });
});
