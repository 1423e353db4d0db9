<!-- Every login that is running, whichever view or read has started it. -->
<script lang="ts">
  import * as api from 'tauri-plugin-kubetend-api';
  import { count } from 'tauri-plugin-kubetend-api/parts/shared/format.js';
  import { live } from 'tauri-plugin-kubetend-api/parts/shared/live.svelte.js';
  import Strip from 'tauri-plugin-kubetend-api/parts/shared/Strip.svelte';
  import { notices } from '../state/notices.svelte.js';

  /** Most logins need nobody and are over by then. A band for each would make the window jump. */
  const MOMENT = 1000;
  const isAnyRunning = $derived(live.logins.length > 0);
  let isLasting = $state(false);
  $effect(() => {
    isLasting = false;
    if (!isAnyRunning) return;
    const timer = setTimeout(() => (isLasting = true), MOMENT);
    return () => clearTimeout(timer);
  });

  const who = (contexts: string[]) =>
    `${contexts.length > 3 ? count(contexts.length, 'context') : contexts.map(live.name).join(', ')} ${contexts.length > 1 ? 'are' : 'is'}`;
</script>

<div class="logins">
  {#each live.logins.filter(({ output }) => output || isLasting) as { contexts, command, output } (`${command} ${contexts[0]}`)}
    <Strip
      tone="warning"
      headline="{who(contexts)} waiting for login through {command}"
      detail={output || 'If a browser tab has opened, finish the login there.'}
    >
      <button onclick={() => Promise.all(contexts.map(api.stopContext)).catch(notices.fail)}>Cancel</button>
    </Strip>
  {/each}
</div>

<style>
  .logins {
    flex: none;
    max-height: 35%;
    overflow: auto;
  }
</style>
