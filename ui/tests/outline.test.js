import { expect, test } from 'vitest';
import { positionAt } from '../app/editor/outline.js';

const LINES = `kind: Service
---
apiVersion: "apps/v1" # note
spec:
  containers:
  - name: a
    env:
      - name: X

        val
    image: b
  - 
  replicas: 1
kind: Pod`.split('\n');

test.each([
  [2, '', 'apiVersion', ['spec', 'kind']],
  [5, 'spec containers -', 'name', ['env', 'image']],
  [9, 'spec containers - env -', undefined, ['name']],
  [10, 'spec containers -', 'image', ['env', 'name']],
  [11, 'spec containers -', undefined, []],
  [12, 'spec', 'replicas', ['containers']],
])('line %i is in "%s"', (index, path, key, siblings) => {
  const place = positionAt(LINES, index);
  expect({ ...place, path: place.path.join(' ') }).toEqual({ path, key, siblings, apiVersion: 'apps/v1', kind: 'Pod' });
});
