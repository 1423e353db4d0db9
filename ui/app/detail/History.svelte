<script lang="ts">
  import type { Target } from 'tauri-plugin-kubetend-api';
  import TimelineEntries from '../insight/TimelineEntries.svelte';
  import SourceWarnings from '../insight/SourceWarnings.svelte';
  import { LiveInsight } from '../state/insight.svelte.js';

  let { target }: { target: Target } = $props();
  const insight = new LiveInsight<'timeline'>(() => ({ about: 'history', ...target }));
  const { moments = [], total = 0 } = $derived(insight.partialAnswer);
</script>

<SourceWarnings {insight} hidesContextBanners />
<!-- svelte-ignore a11y_no_noninteractive_tabindex (it scrolls by keyboard) -->
<div tabindex="0"><TimelineEntries {moments} omittedCount={total - moments.length} /></div>

<style>
  div {
    flex: 1;
    overflow: auto;
  }
</style>
