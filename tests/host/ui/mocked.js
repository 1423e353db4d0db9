import { mockKubetend } from './kubetend/mock.js';

const pod = { metadata: { namespace: 'shop', name: 'web' }, status: { phase: 'Running' } };
window.mock = mockKubetend({ contexts: { staging: { pods: [pod] } } });
await import('./elements.js');
