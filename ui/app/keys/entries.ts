/** The keys of a ConfigMap or a Secret as a form holds them, and the change that the form amounts to. */

import type { KeyValue } from 'tauri-plugin-kubetend-api';
import { parse } from 'yaml';

const MAX_FILE_BYTES = 1 << 20;
const HIDDEN = '<hidden>';

export interface Entry {
  key: string;
  /** Null for a Secret's value that has not been revealed. */
  value: KeyValue | null;
  /** The key and the value in the cluster. A new entry has neither. */
  stored?: { key: string; value: KeyValue | null };
}

/** The keys that the user has changed, and the version of the object in which they did so. */
export interface Edits {
  keys: Record<string, KeyValue | null>;
  resourceVersion?: string;
}

type Values = Record<string, string> | undefined;

/** Takes the YAML that `readObject` gives. */
export function readEntries(yaml: string, isSecret: boolean): { resourceVersion: string; entries: Entry[] } {
  const { metadata, data, stringData, binaryData } = parse(yaml, { schema: 'failsafe' }) as Record<string, Values>;
  const asText = (text: string) => ({ text });
  const asBytes = (base64: string) => (base64 === HIDDEN ? null : { base64 });
  const entriesOf = (values: Values, read: (stored: string) => KeyValue | null) =>
    Object.entries(values ?? {}).map(([key, stored]) => ({
      key,
      value: read(stored),
      stored: { key, value: read(stored) },
    }));
  const entries = [
    ...entriesOf(isSecret ? stringData : data, asText),
    ...entriesOf(isSecret ? data : binaryData, asBytes),
  ];
  return {
    resourceVersion: metadata?.resourceVersion ?? '',
    entries: entries.sort((a, b) => (a.key < b.key ? -1 : 1)),
  };
}

/** Returns the keys to set, and null for each to remove. */
export function changedKeys(storedKeys: string[], entries: Entry[]): Record<string, KeyValue | null> {
  const removed = storedKeys.filter((key) => !entries.some((entry) => entry.key === key));
  const isChanged = ({ key, value, stored }: Entry) =>
    key !== stored?.key || JSON.stringify(value) !== JSON.stringify(stored.value);
  return Object.fromEntries([
    ...removed.map((key) => [key, null]),
    ...entries.filter(isChanged).map(({ key, value }) => [key, value]),
  ]);
}

/** The reverse of `changedKeys`. */
export function withEdits(stored: Entry[], keys: Edits['keys']): Entry[] {
  const edited = new Map(Object.entries(keys));
  const kept = stored.filter(({ key }) => edited.get(key) !== null);
  const added = [...edited].filter(([key, value]) => value && !stored.some((entry) => entry.key === key));
  return [
    ...kept.map((entry) => ({ ...entry, value: edited.get(entry.key) ?? entry.value })),
    ...added.map(([key, value]) => ({ key, value })),
  ];
}

/** Returns a sentence about the first key that the server would refuse. */
export function mistakeIn(entries: Entry[]): string | undefined {
  const keys = entries.map(({ key }) => key);
  const malformed = keys.find((key) => !/^[\w.-]{1,253}$/.test(key));
  if (malformed !== undefined)
    return malformed ? `The key ${malformed} may have only letters, digits, "-", "_" and ".".` : 'A key has no name.';
  const repeated = keys.find((key, index) => keys.indexOf(key) < index);
  return repeated && `Two keys are named ${repeated}.`;
}

/** A text area turns CRLF into LF. A value that had only CRLF gets them back. */
export function withLineBreaksOf(stored: KeyValue | null | undefined, text: string): KeyValue {
  const hadOnlyCrlf = !!stored && 'text' in stored && stored.text.includes('\r\n') && !/(?<!\r)\n/.test(stored.text);
  return { text: hadOnlyCrlf ? text.replaceAll('\n', '\r\n') : text };
}

export async function valueOfFile(file: File): Promise<KeyValue> {
  if (file.size > MAX_FILE_BYTES)
    throw new Error(`${file.name} is larger than 1 MiB, which is all that one object holds`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  return { base64: btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join('')) };
}
