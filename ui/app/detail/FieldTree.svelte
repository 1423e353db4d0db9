<!-- The fields of one map or list of an object. A branch is rendered only once it is open. -->
<script lang="ts">
  import { count, number } from 'tauri-plugin-kubetend-api/svelte';
  import type { Field } from '../editor/fields.js';
  import { ITEM } from '../editor/outline.js';
  import FieldTree from './FieldTree.svelte';

  interface Props {
    value: object;
    /** The schema of `value`, once it has been read. */
    schema?: Field;
    /** How many more levels start open. */
    openLevels: number;
    showsDescriptions: boolean;
    /** The exact digits of the integers that JavaScript has rounded. */
    largeIntegers: string[];
  }

  const MAX_ENTRIES = 200;
  const MAX_OPEN_ENTRIES = 30;
  const MAX_TEXT_LENGTH = 2000;
  let { value, schema, openLevels, showsDescriptions, largeIntegers }: Props = $props();
  const entries = $derived(Object.entries(value) as [string, unknown][]);
  const isList = $derived(Array.isArray(value));
  /** The branches that the user has opened or closed. */
  let openByKey = $state.raw(new Map<string, boolean>());

  const isBranch = (inner: unknown): inner is object =>
    typeof inner === 'object' && !!inner && Object.keys(inner).length > 0;

  function textOf(inner: unknown): string {
    if (Number.isInteger(inner) && !Number.isSafeInteger(inner)) {
      const [exact, ...others] = new Set(largeIntegers.filter((digits) => Number(digits) === inner));
      return exact && !others.length ? exact : `about ${inner} (exact in the YAML)`;
    }
    const text = typeof inner === 'string' && inner ? inner : JSON.stringify(inner);
    return text.length > MAX_TEXT_LENGTH ? `${text.slice(0, MAX_TEXT_LENGTH)}…` : text;
  }

  /** A list's item is known by its name or type, where it has one. */
  function hintOf(inner: object): string {
    if (Array.isArray(inner)) return count(inner.length, 'item');
    const { name, type } = inner as Record<string, unknown>;
    return isList ? ([name, type].find((label) => typeof label === 'string') ?? '') : '';
  }
</script>

{#snippet help(description?: string)}
  {#if description && showsDescriptions}<p class="help muted" title={description}>{description}</p>{/if}
{/snippet}

<ul>
  {#each entries.slice(0, MAX_ENTRIES) as [key, inner] (key)}
    {const field = $derived(schema?.at(isList ? ITEM : key))}
    {const description = $derived(isList ? undefined : field?.description)}
    {const label = $derived(isList ? `[${key}]` : key)}
    <li>
      {#if isBranch(inner)}
        {const isOpen = $derived(
          openByKey.get(key) ??
            (openLevels > 0 && key !== 'conditions' && Object.keys(inner).length <= MAX_OPEN_ENTRIES),
        )}
        <details
          open={isOpen}
          ontoggle={({ currentTarget: { open } }) => open !== isOpen && (openByKey = new Map(openByKey).set(key, open))}
        >
          <summary title={description}>
            <span class="key">{label}</span> <span class="muted">{hintOf(inner)}</span>
          </summary>
          {#if isOpen}
            <div class="branch">
              {@render help(description)}
              <FieldTree value={inner} schema={field} openLevels={openLevels - 1} {showsDescriptions} {largeIntegers} />
            </div>
          {/if}
        </details>
      {:else}
        <div class="leaf">
          <p class="prose"><span class="key" title={description}>{label}:</span> {textOf(inner)}</p>
          {@render help(description)}
        </div>
      {/if}
    </li>
  {/each}
  {#if entries.length > MAX_ENTRIES}<li class="leaf muted">
      and {number(entries.length - MAX_ENTRIES)} more, in the YAML
    </li>{/if}
</ul>

<style>
  li {
    padding-top: 2px;
  }
  .key {
    font-weight: 600;
  }
  .leaf {
    padding-left: 14px;
  }
  .branch {
    margin-left: 4px;
    padding-left: var(--s2);
    border-left: 1px solid var(--line);
  }
  .branch > .help {
    padding-left: 2px;
  }
  .help {
    display: -webkit-box;
    -webkit-box-orient: vertical;
    -webkit-line-clamp: 2;
    line-clamp: 2;
    overflow: hidden;
    font-size: 0.92em;
  }
</style>
