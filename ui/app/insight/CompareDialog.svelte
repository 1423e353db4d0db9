<!-- Shows two objects side by side, without their status and the fields that the cluster filled in. -->
<script lang="ts">
  import type { Target } from 'tauri-plugin-kubetend-api';
  import { count, Dialog, live } from 'tauri-plugin-kubetend-api/svelte';
  import { requiresWritable } from '../actions/changes.js';
  import ObjectPath from '../shell/ObjectPath.svelte';
  import { LiveInsight } from '../state/insight.svelte.js';
  import { shell } from '../state/shell.svelte.js';
  import Promote from './Promote.svelte';
  import SourceWarnings from './SourceWarnings.svelte';

  /** The number of equal lines that are shown before and after each difference. */
  const CONTEXT_LINES = 3;
  let { left, right, onclose }: { left: Target; right: Target; onclose: () => void } = $props();
  const insight = new LiveInsight<'compare'>(() => ({ about: 'compare', left, right }));
  const { lines = [], exists, differences = 0, fields = [] } = $derived(insight.partialAnswer);
  let showsAll = $state(false);
  let isPromoting = $state(!!shell.comparison?.ticked);
  const mayPromote = $derived(
    (fields.length > 0 || exists?.[0] !== exists?.[1]) && live.isPermitted('preview_change') && !requiresWritable(),
  );
  const isShown = (index: number) =>
    showsAll ||
    !differences ||
    lines.slice(Math.max(0, index - CONTEXT_LINES), index + CONTEXT_LINES + 1).some(({ differs }) => differs);
  const statusText = $derived.by(() => {
    if (exists?.includes(false)) return exists?.includes(true) ? 'One of them does not exist' : 'Neither exists';
    if (!lines.length) return insight.isLoading ? 'Loading…' : 'One of them cannot be read';
    return differences ? `${count(differences, 'line')} of difference` : 'They are the same';
  });
</script>

<div class="compare">
  <Dialog label="Compare" {onclose}>
    <div class="stack">
      <div class="bar">
        <h2>Compare</h2>
        <span class="grow muted" role="status">{statusText}</span>
        {#if !isPromoting}<label><input type="checkbox" bind:checked={showsAll} />All lines</label>{/if}
        {#if mayPromote}<button onclick={() => (isPromoting = !isPromoting)}>
            {isPromoting ? 'Back to the lines' : 'Promote…'}
          </button>{/if}
        <button onclick={onclose}>Close</button>
      </div>
      <SourceWarnings {insight} />
      <div class="sides heads">
        {#each [left, right] as { context, namespace, name }, index (index)}
          <div class="bar">
            <ObjectPath {context} {namespace} {name} />{#if exists?.[index] === false}<span class="tag warning">
                missing
              </span>{/if}
          </div>
        {/each}
      </div>
      {#if isPromoting && exists}<Promote {left} {right} {exists} {fields} />{:else}
        <!-- svelte-ignore a11y_no_noninteractive_tabindex (it scrolls by keyboard) -->
        <div class="sides lines" tabindex="0">
          {#each lines as line, index (index)}
            {#if isShown(index)}
              <pre class={['prose', { removed: line.differs && line.left !== null }]}>{line.left}</pre>
              <pre class={['prose', { added: line.differs && line.right !== null }]}>{line.right}</pre>
            {:else if !index || isShown(index - 1)}<pre class="gap">⋯</pre>{/if}
          {/each}
        </div>{/if}
    </div>
  </Dialog>
</div>

<style>
  .compare :global(dialog) {
    width: min(1200px, 96vw);
    max-height: none;
    margin-top: 6vh;
  }
  .stack {
    max-height: calc(86vh - 2 * var(--s4));
  }
  .sides {
    display: grid;
    grid-template-columns: repeat(2, minmax(0, 1fr));
    column-gap: var(--s2);
  }
  .heads > div {
    padding: var(--s2);
    border-radius: var(--radius);
    background: var(--surface);
  }
  .heads > div > :global(.bar) {
    flex: 0 1 auto;
  }
  .lines {
    overflow: auto;
  }
  pre {
    padding: 0 var(--s2);
    color: var(--muted);
  }
  .removed,
  .added {
    background: color-mix(in srgb, var(--warning) 15%, transparent);
    color: var(--text);
  }
  .gap {
    grid-column: 1 / -1;
    background: var(--surface);
  }
</style>
