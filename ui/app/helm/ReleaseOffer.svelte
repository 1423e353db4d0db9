<!-- Before the rollback of a workload that belongs to a Helm release: offers to roll back the whole release. -->
<script lang="ts">
  import type { Target } from 'tauri-plugin-kubetend-api';
  import { Banner, live } from 'tauri-plugin-kubetend-api/svelte';
  import { watchOwners } from '../gitops/owners.svelte.js';
  import { shell } from '../state/shell.svelte.js';

  let { workload }: { workload: Target } = $props();
  const insight = watchOwners(() => (live.isPermitted('helm_version') ? workload : undefined));
  const owner = $derived(insight.answer?.owners[0]?.target);

  const rollBack = ({ context, namespace, name }: Target) =>
    shell.openHelmChange({ action: 'helmRollback', release: { context, namespace, name } });
</script>

{#if owner?.resource === 'helm'}
  <Banner
    tone="warning"
    headline="This belongs to the Helm release {owner.name}"
    detail="Rolling back only this workload leaves the release's ConfigMaps, Secrets and other objects as they are."
  >
    <button type="button" onclick={() => rollBack(owner)}>Roll back the release…</button>
  </Banner>
{/if}
