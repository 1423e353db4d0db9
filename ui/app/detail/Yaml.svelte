<script lang="ts">
  import { Action } from 'tauri-plugin-kubetend-api/parts/shared/action.svelte.js';
  import { copy } from 'tauri-plugin-kubetend-api/parts/shared/clipboard.js';
  import Outcome from 'tauri-plugin-kubetend-api/parts/shared/Outcome.svelte';
  import VirtualList from 'tauri-plugin-kubetend-api/parts/shared/VirtualList.svelte';
  import { highlight } from './highlight.js';
  import Spans from 'tauri-plugin-kubetend-api/parts/shared/Spans.svelte';

  let { yaml, isSecret }: { yaml: string; isSecret: boolean } = $props();
  const action = new Action();
  let list: VirtualList;
  let search = $state('');
  let current = $state(0);

  const lines = $derived(highlight(yaml));
  const matches = $derived(
    search
      ? yaml
          .toLowerCase()
          .split('\n')
          .flatMap((line, index) => (line.includes(search.toLowerCase()) ? [index] : []))
      : [],
  );

  function goTo(match: number) {
    current = (match + matches.length) % (matches.length || 1);
    // Some lines around it too.
    for (const offset of [5, -5]) list.reveal((matches[current] ?? 0) + offset);
  }
</script>

<div class="tools bar">
  <input
    class="grow"
    type="search"
    aria-label="Search the YAML"
    placeholder="Search; Enter for the next"
    spellcheck="false"
    bind:value={search}
    oninput={() => goTo(0)}
    onkeydown={(event) => event.key === 'Enter' && goTo(current + (event.shiftKey ? -1 : 1))}
  />
  {#if search}<span class="muted" role="status">
      {matches.length ? `${current + 1} of ${matches.length}` : 'No match'}
    </span>{/if}
  <Outcome {action} />
  <button onclick={() => action.run(() => copy(yaml))}>Copy</button>
</div>
{#if isSecret}<p class="tools muted">Values are hidden here. Summary and Edit can reveal them.</p>{/if}
<VirtualList
  bind:this={list}
  class="code"
  count={lines.length}
  rowHeight={18}
  role="document"
  aria-label="YAML"
  tabindex={0}
>
  {#snippet row(index)}
    <div class={['line', { current: index === matches[current] }]}>
      <Spans spans={lines[index] ?? []} words={search ? [search] : []} />
    </div>
  {/snippet}
</VirtualList>

<style>
  .current {
    background: var(--chosen);
  }
</style>
