<!-- What a controller or Helm does to other objects after a change. -->
<script lang="ts">
  import type { Consequence, ConsequenceKind } from 'tauri-plugin-kubetend-api';
  import Capped from './Capped.svelte';

  /** The gravest comes first. */
  const LABELS: Record<ConsequenceKind, { word: string; tone: string }> = {
    pruned: { word: 'Pruned', tone: 'bad' },
    synced: { word: 'Reset to its source', tone: 'warning' },
    hook: { word: 'Hook', tone: 'warning' },
    notRestarted: { word: 'Uses it, and is not restarted', tone: 'warning' },
    kept: { word: 'Kept', tone: 'done' },
  };
  let { consequences }: { consequences: Consequence[] } = $props();
  const sorted = $derived(Object.keys(LABELS).flatMap((kind) => consequences.filter((it) => it.kind === kind)));
</script>

{#snippet row({ kind, title, note }: Consequence)}
  <p class="consequence">
    <span class="tag {LABELS[kind].tone}">{LABELS[kind].word}</span>
    <span class="prose grow">{title} <span class="muted">{note}</span></span>
  </p>
{/snippet}

<Capped items={sorted} initialCount={20} noun="object" {row} />

<style>
  p {
    display: flex;
    gap: var(--s2);
    align-items: baseline;
  }
</style>
