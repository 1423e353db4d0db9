<!-- A read-only YAML viewer with highlighting and search. -->
<script lang="ts">
  import { Action, copy, Outcome, Spans, VirtualList } from 'tauri-plugin-kubetend-api/svelte';
  import { highlight } from './highlight.js';

  let { yaml, isSecret }: { yaml: string; isSecret: boolean } = $props();
  const action = new Action();
  let list: VirtualList;
  let search = $state('');
  let currentMatch = $state(0);

  const lines = $derived(highlight(yaml));
  /** The indexes of the lines that contain the search text. */
  const matchingLines = $derived.by(() => {
    if (!search) return [];
    const query = search.toLowerCase();
    const lowerCaseLines = yaml.toLowerCase().split('\n');
    return lowerCaseLines.flatMap((line, index) => (line.includes(query) ? [index] : []));
  });

  function goToMatch(match: number) {
    currentMatch = (match + matchingLines.length) % (matchingLines.length || 1);
    // Five lines on each side of the match are scrolled into view too.
    for (const offset of [5, -5]) list.reveal((matchingLines[currentMatch] ?? 0) + offset);
  }
</script>

<div class="tools bar">
  <input
    class="grow"
    type="search"
    aria-label="Search the YAML"
    placeholder="Search"
    spellcheck="false"
    bind:value={search}
    oninput={() => goToMatch(0)}
    onkeydown={(event) => event.key === 'Enter' && goToMatch(currentMatch + (event.shiftKey ? -1 : 1))}
  />
  {#if search}<span class="muted" role="status">
      {matchingLines.length ? `${currentMatch + 1} of ${matchingLines.length}` : 'No match'}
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
    <div class={['line', { current: index === matchingLines[currentMatch] }]}>
      <Spans spans={lines[index] ?? []} words={search ? [search] : []} />
    </div>
  {/snippet}
</VirtualList>

<style>
  .current {
    background: var(--chosen);
  }
</style>
