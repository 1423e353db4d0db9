<!-- A change to a Helm release: its options, and its preview. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import type { Change } from 'tauri-plugin-kubetend-api';
  import { Batch } from '../change/batch.svelte.js';
  import Review from '../change/Review.svelte';
  import type { HelmAction, RequestedHelmChange } from '../state/shell.svelte.js';
  import RevisionOptions from './RevisionOptions.svelte';
  import UpgradeOptions from './UpgradeOptions.svelte';

  const VERBS: Record<HelmAction, string> = {
    helmRollback: 'Roll back',
    helmUpgrade: 'Upgrade',
    helmUninstall: 'Uninstall',
    helmMarkFailed: 'Mark as failed',
  };
  let { requested, onclose }: { requested: RequestedHelmChange; onclose: () => void } = $props();
  const { action, release, revision } = untrack(() => requested);
  const { context, namespace, name } = release;
  const verb = VERBS[action];
  const hasForm = action === 'helmRollback' || action === 'helmUpgrade';
  const batch = new Batch();
  /** Undefined while the form is incomplete. */
  let options = $state.raw<object | undefined>(hasForm ? undefined : {});
  const onchange = (chosen?: object) => (options = chosen);
  let force = $state(false);
  const hasConflict = $derived(batch.items.some(({ error }) => error?.code === 'fieldOwned'));

  function preview() {
    if (!options) return;
    const change = { action, namespace, name, force, ...options } as Change;
    void batch.preview([{ context, title: `${verb} ${namespace}/${name}`, change }]);
  }

  batch.followOptions(() => options && { force, ...options }, preview);
</script>

{#snippet form()}
  {#if action === 'helmRollback'}<RevisionOptions {release} initialRevision={revision} {onchange} />
  {:else}<UpgradeOptions {release} {onchange} />{/if}
  {#if force || hasConflict}
    <label>
      <input type="checkbox" bind:checked={force} />Take the fields from the tools that own them (--force-conflicts)
    </label>
  {/if}
{/snippet}

<Review
  {batch}
  title="{verb}: Helm release {name}"
  {verb}
  contexts={[context]}
  isDrastic={action === 'helmUninstall'}
  children={hasForm ? form : undefined}
  onagain={preview}
  {onclose}
/>
