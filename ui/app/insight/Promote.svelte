<!-- Picks the differences to carry from one side of a comparison to the other, and opens their preview. -->
<script lang="ts">
  import type { FieldDifference, Target } from 'tauri-plugin-kubetend-api';
  import { count, live } from 'tauri-plugin-kubetend-api/svelte';
  import { shell } from '../state/shell.svelte.js';

  interface Props {
    left: Target;
    right: Target;
    exists: [boolean | null, boolean | null];
    fields: FieldDifference[];
  }

  let { left, right, exists, fields }: Props = $props();
  let ticked = $state(shell.comparison?.ticked ?? []);
  /** A field that someone has made equal since it was ticked is left out. */
  const chosen = $derived(fields.map(({ path }) => path).filter((path) => ticked.includes(path)));
  const isMissing = $derived(exists.includes(false));
  const placeOf = (side: Target) =>
    left.context === right.context ? `${side.namespace}/${side.name}` : live.labelOf(side.context);

  function promote({ context: fromContext, ...from }: Target, destination: Target) {
    const { context, ...object } = destination;
    const change = { action: 'promote' as const, ...object, fromContext, from, fields: isMissing ? null : chosen };
    shell.comparison = { left, right, ticked: chosen };
    shell.openPreparedChange({
      title: `Promote: ${object.name}`,
      verb: 'Promote',
      context,
      change,
      previousDialog: 'compare',
    });
  }
</script>

<ul aria-label="Differences">
  {#each fields as field (field.path)}
    <li>
      <label>
        <input type="checkbox" value={field.path} bind:group={ticked} /><code class="prose">{field.path}</code>
      </label>
      <pre class={['prose', { muted: field.left === null }]}>{field.left ?? 'not set'}</pre>
      <pre class={['prose', { muted: field.right === null }]}>{field.right ?? 'not set'}</pre>
    </li>
  {/each}
</ul>
<div class="bar">
  {#if exists[1]}
    <button disabled={!isMissing && !chosen.length} onclick={() => promote(right, left)}>
      ← Preview in {placeOf(left)}…
    </button>
  {/if}
  <span class="grow muted status">
    {isMissing
      ? 'The whole object is copied.'
      : chosen.length
        ? `${count(chosen.length, 'difference')} ticked`
        : 'Tick the differences to carry over.'}
  </span>
  {#if exists[0]}
    <button disabled={!isMissing && !chosen.length} onclick={() => promote(left, right)}>
      Preview in {placeOf(right)}… →
    </button>
  {/if}
</div>

<style>
  ul {
    overflow: auto;
  }
  li {
    display: grid;
    grid-template-columns: repeat(2, minmax(0, 1fr));
    column-gap: var(--s2);
    padding: var(--s1) 0 var(--s2);
    border-bottom: 1px solid var(--line);
  }
  label {
    grid-column: 1 / -1;
    padding-left: var(--s2);
  }
  pre {
    padding-left: var(--s5);
  }
  .status {
    text-align: center;
  }
</style>
