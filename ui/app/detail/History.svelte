<script lang="ts">
  import type { Target } from 'tauri-plugin-kubetend-api';
  import TimelineEntries from '../insight/TimelineEntries.svelte';
  import SourceWarnings from '../insight/SourceWarnings.svelte';
  import { LiveInsight } from '../state/insight.svelte.js';
  import { shell } from '../state/shell.svelte.js';
  import RangeNotice from '../time/RangeNotice.svelte';

  let { target }: { target: Target } = $props();
  const insight = new LiveInsight<'timeline'>(() => ({ about: 'history', ...target }));
  const { moments = [], total = 0 } = $derived(insight.partialAnswer);
  const { from = -Infinity, to = Infinity } = $derived({ ...shell.timeRange });
  const inRange = $derived(moments.filter(({ at, kind }) => kind === 'gap' || (at >= from && at <= to)));
</script>

<SourceWarnings {insight} hidesContextBanners />
<RangeNotice />
<!-- svelte-ignore a11y_no_noninteractive_tabindex (it scrolls by keyboard) -->
<div tabindex="0"><TimelineEntries moments={inRange} omittedCount={total - moments.length} /></div>

<style>
  div {
    flex: 1;
    overflow: auto;
  }
</style>
