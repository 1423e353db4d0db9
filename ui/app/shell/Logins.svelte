<!-- Shows a banner for each running login, whichever view or request started it. -->
<script lang="ts">
  import * as api from 'tauri-plugin-kubetend-api';
  import { Banner, count, live } from 'tauri-plugin-kubetend-api/svelte';
  import { notices } from '../state/notices.svelte.js';

  /** Most logins need no input and finish within this time. A banner for each would make the layout jump. */
  const BANNER_DELAY_MS = 1000;
  const isAnyRunning = $derived(live.logins.length > 0);
  let hasDelayPassed = $state(false);
  $effect(() => {
    hasDelayPassed = false;
    if (!isAnyRunning) return;
    const timer = setTimeout(() => (hasDelayPassed = true), BANNER_DELAY_MS);
    return () => clearTimeout(timer);
  });

  /** For example, "prod is" or "5 contexts are". */
  function subjectAndVerb(contexts: string[]): string {
    const names = contexts.length > 3 ? count(contexts.length, 'context') : contexts.map(live.labelOf).join(', ');
    return `${names} ${contexts.length > 1 ? 'are' : 'is'}`;
  }
</script>

<div class="logins">
  {#each live.logins.filter(({ output }) => output || hasDelayPassed) as { contexts, command, output } (`${command} ${contexts[0]}`)}
    <Banner
      tone="warning"
      headline="{subjectAndVerb(contexts)} waiting for login through {command}"
      detail={output || 'If a browser tab has opened, finish the login there.'}
    >
      <button onclick={() => Promise.all(contexts.map(api.stopContext)).catch(notices.showError)}>Cancel</button>
    </Banner>
  {/each}
</div>

<style>
  .logins {
    flex: none;
    max-height: 35%;
    overflow: auto;
  }
</style>
