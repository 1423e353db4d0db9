<script lang="ts">
  import { Divider, live, widthOf } from 'tauri-plugin-kubetend-api/svelte';
  import { preferences } from '../state/preferences.svelte.js';
  import ContextList from './ContextList.svelte';
  import KindList from './KindList.svelte';

  /** The width that a context's row needs in addition to its label, in pixels. */
  const ROW_EXTRA_WIDTH = 60;
  const width = $derived(preferences.sizes.value.sidebar);
  const longestLabel = $derived(
    live.contexts.reduce((longest, { label }) => (label.length > longest.length ? label : longest), ''),
  );
  const contentWidth = $derived(longestLabel.length > 16 ? widthOf(longestLabel) + ROW_EXTRA_WIDTH : 0);
</script>

<nav
  aria-label="Contexts and kinds"
  data-region="sidebar"
  style:--width={width && `${width}px`}
  style:--natural="{contentWidth}px"
>
  <ContextList />
  <KindList />
  <Divider
    label="Width of the sidebar"
    edge="right"
    least={160}
    onresize={(sidebar) => preferences.sizes.update(() => ({ sidebar }))}
  />
</nav>

<style>
  nav {
    position: relative;
    display: flex;
    flex-direction: column;
    width: min(var(--width, clamp(220px, max(17vw, var(--natural)), clamp(250px, 20vw, 340px))), 40vw);
    border-right: 1px solid var(--line);
    background: var(--surface);
  }
</style>
