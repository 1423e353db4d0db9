import { expect, test } from 'vitest';
import { kubectl, markdown, tsv } from '../app/actions/text.js';

test('no cell is a formula, and a number stays one', () => {
  const cells = ['=A1', '+1', '-2+3', '@x', ' =A1', '\t=A1', '"=A1"', '＝A1', '-7', 'a=b', 'x\n=A1'];
  expect(tsv([cells])).toBe(`'=A1\t'+1\t'-2+3\t'@x\t' =A1\t' =A1\t'"=A1"\t'＝A1\t-7\ta=b\tx =A1\n`);
});

test('a Markdown cell is no link, tag or new cell', () => {
  expect(markdown([['A'], ['![x](y) <i> a\\|b\nc']])).toBe('| A |\n| --- |\n| !\\[x\\](y) \\<i\\> a\\\\\\|b c |\n');
});

test('a command has one line for each context and namespace', () => {
  const row = (context, namespace, name) => ({ context, namespace, name });
  const rows = [row('a', 'shop', 'x'), row('b c', '', 'y'), row('a', 'shop', 'z')];
  expect(
    kubectl('pods', rows, (name) => ({ name, files: name === 'a' ? [] : ['/team/lab.yaml'] })).split('\n'),
  ).toEqual([
    'kubectl --context=a --namespace=shop get pods/x pods/z',
    "kubectl --kubeconfig=/team/lab.yaml --context='b c' get pods/y",
  ]);
});
