/** Writes the first draft of a new object from its kind's schema. */

import type { Field } from '../editor/fields.js';
import { ITEM } from '../editor/outline.js';

/** The schemas of built-in kinds call these optional, although an object is of no use without them. */
const USUAL_FIELDS = ['spec', 'image', 'matchLabels', 'data', 'rules', 'subjects', 'accessModes', 'podSelector'];
/** What only some parents need, as `parent.field`. */
const USUAL_CHILDREN = ['spec.selector', 'spec.ports', 'template.metadata', 'metadata.labels', 'roleRef.kind'];
const MAX_DEPTH = 8;
const MAX_COMMENT_LENGTH = 90;

export function skeleton(root: Field, apiVersion: string, kind: string, namespace?: string): string {
  const metadata = ['metadata:', "  name: ''", ...(namespace ? [`  namespace: ${JSON.stringify(namespace)}`] : [])];
  const keys = root.keys.filter((key) => !['apiVersion', 'kind', 'metadata', 'status'].includes(key));
  return [`apiVersion: ${apiVersion}`, `kind: ${kind}`, ...metadata, ...mapLines(root, keys, []), ''].join('\n');
}

/** The object's own optional fields, and those of its spec, are listed as comments. */
function mapLines(map: Field, keys: string[], path: string[]): string[] {
  const isWanted = (key: string) =>
    map.requires(key) ||
    USUAL_FIELDS.includes(key) ||
    // A Job's selector is generated.
    (USUAL_CHILDREN.includes(`${path.at(-1)}.${key}`) && !(key === 'selector' && keys.includes('completions')));
  const listsOptional = path.join() === '' || path.join() === 'spec';
  const optional = keys.filter((key) => listsOptional && !isWanted(key));
  const comment = (key: string) => {
    const sentence = map.at(key)?.description.split(/\.\s|[\r\n\u0085\u2028\u2029]/)[0] ?? '';
    const shortened = sentence.length > MAX_COMMENT_LENGTH ? `${sentence.slice(0, MAX_COMMENT_LENGTH)}…` : sentence;
    return `# ${key.replace(/\s/g, ' ')}: ${shortened}`.trimEnd();
  };
  return [
    ...keys.filter(isWanted).flatMap((key) => fieldLines(key, map.at(key), [...path, key])),
    ...optional.map(comment),
  ];
}

function fieldLines(key: string, field: Field | undefined, path: string[]): string[] {
  const name = /^[\w.-]+$/.test(key) ? key : JSON.stringify(key);
  const isList = field?.type === 'list';
  const map = isList ? field.at(ITEM) : field;
  const inner = map && path.length < MAX_DEPTH ? mapLines(map, map.keys, path) : [];
  const isEmpty = inner.every((line) => line.startsWith('#'));
  const indent = (line: string, index: number) => `  ${isList && !isEmpty ? (index ? '  ' : '- ') : ''}${line}`;
  return [`${name}:${isEmpty ? ` ${placeholder(field)}` : ''}`, ...inner.map(indent)];
}

function placeholder(field?: Field): string {
  if (field?.type === 'boolean') return 'false';
  if (field?.values.length) return JSON.stringify(field.values[0]);
  return { list: '[]', map: '{}', integer: '0', number: '0' }[field?.type ?? ''] ?? "''";
}
