<!-- What became of each object. Those with an error or a warning are always in sight, and the others on request. -->
<script lang="ts">
  import type { ObjectResult } from 'tauri-plugin-kubetend-api';
  import { ContextName } from 'tauri-plugin-kubetend-api/svelte';
  import { capitalised } from '../lib/format.js';
  import Capped from './Capped.svelte';
  import Diff from './Diff.svelte';
  import { objectLabel, tally, needingAttention } from './outcomes.js';

  interface Props {
    objects: ObjectResult[];
    showsContexts?: boolean;
    /** What the entries are counted as. A program may write one object many times. */
    noun?: 'object' | 'write';
  }

  let { objects, showsContexts = false, noun = 'object' }: Props = $props();
  let isOpen = $state(false);
  const alwaysShown = $derived(needingAttention(objects));
  const shown = $derived(isOpen ? [...new Set([...alwaysShown, ...objects])] : alwaysShown);
</script>

{#snippet row(object: ObjectResult)}
  {const { title, context, outcome, error, warning } = $derived(object)}
  {const { word, tone } = $derived(objectLabel(object))}
  <div class="result">
    {#if objects.length > 1}
      <p class="bar">
        <span class="state {tone}">{word}</span>
        <span class="clip" {title}>{title}</span>
        {#if showsContexts}<span class="bar muted"><ContextName id={context} /></span>{/if}
        {#if outcome === 'notMade' && !error}<span class="muted">was not sent</span>{/if}
      </p>
    {/if}
    <div class={['stack', { indented: objects.length > 1 }]}>
      {#if error}<p class="prose {tone}">{capitalised(error.message)}</p>{/if}
      {#if warning}<p class="prose warning">{warning}</p>{/if}
      {#if error?.diff}
        <p class="muted">Not sent, because it would now do this:</p>
        <Diff diff={error.diff} />
      {/if}
    </div>
  </div>
{/snippet}

{#if objects.length > 1}
  <details ontoggle={(event) => (isOpen = event.currentTarget.open)}>
    <summary class="muted">{tally(objects, noun)}</summary>
  </details>
{/if}
{#key isOpen}<Capped items={shown} initialCount={isOpen ? 100 : 5} {noun} {row} />{/key}

<style>
  summary {
    width: fit-content;
    cursor: pointer;
  }
  .state {
    width: 7.5em;
  }
  .stack {
    gap: var(--s1);
  }
  .indented {
    padding-left: calc(7.5em + var(--s2));
  }
</style>
