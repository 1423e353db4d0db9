<!-- Says that a context is locked, and offers the key. Draws nothing while it is not. -->
<script lang="ts">
  import { setLock } from '../api/index.js';
  import { unlockLabel } from './format.js';
  import { getHost } from './host.js';
  import { live } from './live.svelte.js';
  import Strip from './Strip.svelte';

  let { context, onunlock }: { context: string; onunlock?: () => void } = $props();
  const host = getHost();
  const lock = $derived(live.byId.get(context)?.lock);
  const WHY = {
    production: 'It is marked as production, so it takes no change and no shell until you unlock it.',
    byHand: 'It takes no change and no shell until you unlock it.',
    readOnly: 'The app was started with --read-only.',
  };
</script>

{#if lock}
  <Strip tone="warning" headline="{live.name(context)} is locked" detail={WHY[lock]}>
    {#if lock !== 'readOnly' && live.may('set_lock')}
      <button type="button" onclick={() => setLock(context, false).then(onunlock, host.fail)}>
        {unlockLabel(lock)}
      </button>
    {/if}
  </Strip>
{/if}
