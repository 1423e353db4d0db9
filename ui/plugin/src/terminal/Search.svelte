<script lang="ts">
  import { untrack } from 'svelte';
  import { formatChord } from '../shared/chord.js';
  import { count } from '../shared/format.js';
  import { matchColours, type Screen } from './screen.js';

  let { screen }: { screen: Screen } = $props();
  const { search } = untrack(() => screen);
  let field: HTMLInputElement;
  let text = $state('');
  let resultText = $state('');
  search.onDidChangeResults(({ resultIndex, resultCount }) => {
    resultText = resultIndex < 0 ? count(resultCount, 'hit') : `${resultIndex + 1} of ${resultCount}`;
  });

  export function focus() {
    field.focus();
    field.select();
  }

  function find(direction: 'findNext' | 'findPrevious', incremental = false) {
    if (!search[direction](text, { incremental, decorations: matchColours(screen.terminal) })) resultText = 'No match';
  }
</script>

{#if text}<span class="muted" role="status">{resultText}</span>{/if}
<input
  bind:this={field}
  type="search"
  aria-label="Search the terminal"
  placeholder="Search"
  title="{formatChord('Mod+Shift+f')}; Enter for the previous match"
  spellcheck="false"
  bind:value={text}
  oninput={() => find('findPrevious', true)}
  onkeydown={({ key, shiftKey }) => key === 'Enter' && find(shiftKey ? 'findNext' : 'findPrevious')}
/>

<style>
  input {
    flex: 0 1000 200px;
    min-width: 80px;
  }
</style>
