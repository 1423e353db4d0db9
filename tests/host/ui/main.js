import { listContexts, subscribe } from './kubetend/index.js';
import './kubetend/panel.js';

const pods = new Map();
const { currentContext } = await listContexts();
await subscribe({ context: currentContext, resource: 'pods' }, (batch) => {
  if (batch.reset) pods.clear();
  for (const { key, object } of batch.upserted) pods.set(key, object);
  for (const key of batch.deleted) pods.delete(key);
  document.querySelector('#pods').textContent = [batch.status.state, ...pods.keys()].join('\n');
});
