<script lang="ts">
  import { Dialog, now, Tabs, timestamp } from 'tauri-plugin-kubetend-api/svelte';
  import { preferences } from '../state/preferences.svelte.js';
  import { shell, ZOOM_LEVELS } from '../state/shell.svelte.js';
  import ActionSettings from './ActionSettings.svelte';
  import KeySettings from './KeySettings.svelte';

  const THEMES = { system: 'System', light: 'Light', dark: 'Dark' } as const;
  const DENSITIES = { comfortable: 'Comfortable', compact: 'Compact' } as const;
  const PAGES = ['Keys', 'Your actions'];
  let page = $state('Keys');
  let { onclose }: { onclose: () => void } = $props();
  const { appearance } = preferences;
  const timeZones = [...new Set(['UTC', ...Intl.supportedValuesOf('timeZone')])];
</script>

{#snippet choices(label: string, setting: 'theme' | 'density', names: Record<string, string>)}
  <span>{label}</span>
  <div class="bar" role="group" aria-label={label}>
    {#each Object.entries(names) as [value, name] (value)}
      <button
        aria-pressed={appearance.value[setting] === value}
        onclick={() => appearance.update(() => ({ [setting]: value }))}
      >
        {name}
      </button>
    {/each}
  </div>
{/snippet}

<Dialog label="Settings" wide {onclose}>
  <div class="settings stack">
    <div class="bar">
      <h2 class="grow">Settings</h2>
      <button onclick={onclose}>Close</button>
    </div>
    <div class="form">
      {@render choices('Theme', 'theme', THEMES)}
      {@render choices('Density', 'density', DENSITIES)}
      <label for="text-size">Text size</label>
      <select id="text-size" bind:value={() => shell.zoom, (zoom) => shell.zoomTo(zoom)}>
        {#each ZOOM_LEVELS as zoom (zoom)}<option value={zoom}>{Math.round(zoom * 100)}%</option>{/each}
      </select>
      <label for="time-zone">Time zone</label>
      <div class="bar">
        <select
          id="time-zone"
          bind:value={() => appearance.value.timeZone, (timeZone) => appearance.update(() => ({ timeZone }))}
        >
          <option value="">System</option>
          {#each timeZones as zone (zone)}<option>{zone}</option>{/each}
        </select>
        <time class="clip muted">{timestamp(now())}</time>
      </div>
    </div>
    <Tabs label="Keys and actions" tabs={PAGES} bind:current={page} />
    {#if page === 'Keys'}<KeySettings />{:else}<ActionSettings />{/if}
  </div>
</Dialog>

<style>
  .settings {
    gap: var(--s4);
    height: calc(80vh - 2 * var(--s4) - 2px);
  }
  .form {
    display: grid;
    grid-template-columns: 96px minmax(0, 1fr);
    gap: var(--s2);
    align-items: center;
  }
  select {
    flex: none;
    width: 220px;
  }
</style>
