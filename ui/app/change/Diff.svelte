<!-- The hunks of a unified diff. -->
<script lang="ts">
  import { count } from 'tauri-plugin-kubetend-api/svelte';

  const [AT_FIRST, LONGEST] = [300, 2000];
  const TONES: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'gap' };
  let { diff }: { diff: string } = $props();
  const lines = $derived(diff.split('\n').slice(1, -1));
  let shown = $state(AT_FIRST);
  const cut = (line: string) =>
    line.length > LONGEST ? `${line.slice(0, LONGEST)}… and ${count(line.length - LONGEST, 'more character')}` : line;
</script>

<div class="diff" role="group" aria-label="Difference">
  {#each lines.slice(0, shown) as line, index (index)}
    <pre class={['prose', TONES[line.charAt(0)]]}>{line.startsWith('@')
        ? '⋯'
        : `${line.charAt(0)} ${cut(line.slice(1))}`}</pre>
  {/each}
  {#if lines.length > shown}
    <button type="button" class="link" onclick={() => (shown += 10 * AT_FIRST)}>
      {count(lines.length - shown, 'more line')}
    </button>
  {/if}
</div>

<style>
  .diff {
    padding: var(--s1) 0;
    border: 1px solid var(--line);
    border-radius: var(--radius);
  }
  pre {
    padding: 0 var(--s2) 0 calc(var(--s2) + 4ch);
    color: var(--muted);
    text-indent: -4ch;
  }
  .added {
    background: color-mix(in srgb, var(--good) 14%, transparent);
    color: var(--text);
  }
  .removed {
    background: color-mix(in srgb, var(--bad) 12%, transparent);
    color: var(--text);
  }
  .gap {
    background: var(--surface);
  }
  button {
    margin: var(--s1) var(--s2);
  }
</style>
