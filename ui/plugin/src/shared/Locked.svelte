<!-- Says that a context is locked, with a button to unlock it. Draws nothing while it is not. -->
<script lang="ts">
  import { setLock } from 'tauri-plugin-kubetend-api';
  import { unlockLabel } from './format.js';
  import { getHost } from './host.js';
  import { live } from './live.svelte.js';
  import { lockIn } from './production.js';
  import Banner from './Banner.svelte';

  /** Without a namespace, the component shows a lock on any namespace. */
  let { context, namespace = '', onunlock }: { context: string; namespace?: string; onunlock?: () => void } = $props();
  const host = getHost();
  const info = $derived(live.byId.get(context));
  const lock = $derived(info && lockIn(info, namespace));
  const lockedNamespaces = $derived(lock === 'production' ? (info?.productionNamespaces.join(', ') ?? '') : '');
  const detail = $derived.by(() => {
    if (lock === 'readOnly') return 'The app was started with --read-only.';
    if (lock === 'byHand') return 'Changes and shells are blocked until you unlock it.';
    if (lockedNamespaces)
      return 'Production also covers cluster-scoped objects. Changes and shells are blocked until you unlock it.';
    return 'Its cluster is marked as production, so changes and shells are blocked until you unlock it.';
  });
</script>

{#if lock}
  <Banner
    tone="warning"
    headline="{live.labelOf(context)} is locked{lockedNamespaces && ` in ${lockedNamespaces}`}"
    {detail}
  >
    {#if lock !== 'readOnly' && live.isPermitted('set_lock')}
      <button type="button" onclick={() => setLock(context, false).then(onunlock, host.showError)}>
        {unlockLabel(lock)}
      </button>
    {/if}
  </Banner>
{/if}
