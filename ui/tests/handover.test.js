import { expect, test } from 'vitest';
import { linkTo, parseLink } from '../app/handover/links.js';
import { writeMarkdown } from '../app/handover/markdown.js';
import { parseTime } from '../app/time/parse.js';

test('a link gives back its place, and anything else gives nothing', () => {
  const place = {
    context: 'a&b <c>',
    server: 'https://a:1',
    resource: 'pods',
    namespace: 'shop',
    name: 'web',
    range: { from: 1, to: 2 },
  };
  expect(parseLink(` ${linkTo(place)}\n`)).toEqual(place);
  expect(linkTo(place)).not.toMatch(/[<> ]/);
  expect(parseLink(`${linkTo({ ...place, range: undefined })}&from=1&to=1e300`).range).toBeUndefined();
  for (const text of [
    '',
    'https://open?resource=pods&name=a',
    'kubetend://delete?resource=pods&name=a',
    'kubetend://open?resource=../x&name=a',
  ])
    expect(parseLink(text)).toBeUndefined();
});

test('text from a cluster cannot end its block or become markup', () => {
  const item = { time: 'now', title: '[a](b)', text: '<img>\n# x', block: '```\n# y' };
  expect(writeMarkdown('T', [], [{ title: 'S', items: [item] }])).toBe(
    '# T\n\n## S\n\n### \\[a\\](b)\n\n*now* · \\<img\\> # x\n\n````\n```\n# y\n````\n',
  );
});

test('a time must name its zone', () => {
  const noon = Date.UTC(2027, 0, 4, 12);
  expect(['2027-01-04 13:00:00 UTC+01:00', '2027-01-04T12:00Z', '2027-01-04 12:00 UTC'].map(parseTime)).toEqual([
    noon,
    noon,
    noon,
  ]);
  expect(['2027-01-04 12:00', '2027-13-04 12:00Z'].map(parseTime)).toEqual([NaN, NaN]);
});
