import { expect, test } from 'vitest';
import { groupKinds, kindLabel } from '../app/shell/kind-groups.js';
import { rank } from '../app/palette/rank.js';

const kind = (resource, kind) => ({ resource, kind, group: resource.split('.').slice(1).join('.') });

test('every kind is in exactly one group', () => {
  const kinds = [
    kind('leases.coordination.k8s.io', 'Lease'),
    kind('backups.demo.invalid', 'Backup'),
    kind('networkpolicies.networking.k8s.io', 'NetworkPolicy'),
  ];
  expect(groupKinds(kinds).map(({ name, kinds }) => `${name}: ${kinds.map(kindLabel)}`)).toEqual([
    'Network: NetworkPolicies',
    'demo.invalid: Backups',
    'More: Leases',
  ]);
});

test("an operator's API groups are one group, and unrelated ones on a shared domain are not", () => {
  const groups = ['source.toolkit.fluxcd.io', 'helm.toolkit.fluxcd.io', 'a.acme.com', 'b.acme.com', 'kueue.x-k8s.io'];
  const kinds = [...groups, 'jobset.x-k8s.io'].map((group) => kind(`things.${group}`, 'Thing'));
  expect(groupKinds(kinds).map(({ name, kinds }) => `${name}: ${kinds.length}`)).toEqual([
    'acme.com: 2',
    'Flux: 2',
    'jobset.x-k8s.io: 1',
    'kueue.x-k8s.io: 1',
  ]);
});

test('a short name beats a prefix, which beats a part', () => {
  const items = [['endpoints'], ['podtemplates'], ['pods', 'po'], ['nodes']].map((names) => ({ names }));
  expect(rank(items, ' PO').map(({ names }) => names[0])).toEqual(['pods', 'podtemplates', 'endpoints']);
});

test('whole words come before parts of words', () => {
  const items = ['ap-south-1', 'us-east-1'].map((region) => ({ names: [`arn:aws:eks:${region}:1:cluster/shop-prod`] }));
  expect(rank(items, 'us shop prod')).toEqual(items.toReversed());
});
