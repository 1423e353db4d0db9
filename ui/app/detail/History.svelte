<script lang="ts">
  import type { Target } from 'tauri-plugin-kubetend-api';
  import Moments from '../insight/Moments.svelte';
  import Unseen from '../insight/Unseen.svelte';
  import { Insight } from '../state/insight.svelte.js';

  let { target }: { target: Target } = $props();
  const insight = new Insight<'timeline'>(() => ({ about: 'history', ...target }));
  const { moments = [], total = 0 } = $derived(insight.parts);
</script>

<Unseen {insight} isQuiet />
<!-- svelte-ignore a11y_no_noninteractive_tabindex (it scrolls by keyboard) -->
<div tabindex="0"><Moments {moments} more={total - moments.length} /></div>

<style>
  div {
    flex: 1;
    overflow: auto;
  }
</style>
