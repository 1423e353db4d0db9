import { expect, test } from 'vitest';
import { splitLabel } from '../plugin/src/shared/label.js';

test.each([
  ['prod', 'prod||'],
  ['shop-prod · eu-west-1', 'shop-prod|| · eu-west-1'],
  ['data-platform-staging · ap-south-1 · 111122223333', 'data-platform-|staging| · ap-south-1 · 111122223333'],
  ['kubernetes-admin@shop-prod-2', 'kubernetes-admin@shop-|prod-2|'],
  ['shop-prod-0042 · eu-west-1', 'shop-prod-|0042| · eu-west-1'],
  ['averyveryverylongname', 'averyveryvery|longname|'],
  ['a long name that ends in 🚀', 'a long name that ends in 🚀||'],
])('%s is split before its last word', (label, parts) => {
  expect(Object.values(splitLabel(label)).join('|')).toBe(parts);
});
