<!-- The pane's section on who manages an object, from its controller up to the repository. -->
<script lang="ts">
  import type { KubeObject, Target } from 'tauri-plugin-kubetend-api';
  import { ContextName, live } from 'tauri-plugin-kubetend-api/svelte';
  import { requiresWritable } from '../actions/changes.js';
  import CutName from '../detail/CutName.svelte';
  import { getWorkspace } from '../state/workspace.svelte.js';
  import { requestChange } from './actions.js';
  import OriginFacts from './OriginFacts.svelte';
  import { watchOwners } from './owners.svelte.js';

  /** The keys by which tools mark what they deploy. Without one, the backend need not be asked. */
  const DEPLOYER_KEY =
    /^(argocd\.argoproj\.io|\w+\.toolkit\.fluxcd\.io|meta\.helm\.sh)\/|^app\.kubernetes\.io\/instance$/;
  let { target, object }: { target: Target; object: KubeObject } = $props();
  const workspace = getWorkspace();
  const mayHaveOwner = $derived.by(() => {
    const { labels, annotations, ownerReferences } = object.metadata;
    return !!ownerReferences || Object.keys({ ...labels, ...annotations }).some((key) => DEPLOYER_KEY.test(key));
  });
  const insight = watchOwners(() => (mayHaveOwner ? target : undefined));
  const owners = $derived(insight.answer?.owners ?? []);
  const deployer = $derived(owners.find(({ status }) => status));
  /** A controller that has no owner is among the object's facts already. */
  const isShown = $derived(owners.length > (object.metadata.ownerReferences ? 1 : 0));
  const mayChange = $derived(live.isPermitted('preview_change') && !requiresWritable());
</script>

{#if isShown}
  <section class="stack" aria-label="Managed by">
    <div class="bar">
      <h3 class="grow">Managed by</h3>
      {#if mayChange && deployer?.target && deployer.status?.mode !== 'manual'}
        {const owner = $derived(deployer.target)}
        {const action = $derived(deployer.status?.mode === 'suspended' ? 'resume' : 'suspend')}
        <button class="link" onclick={() => requestChange(action, owner)}>
          {action === 'resume' ? 'Resume' : 'Pause'} the {deployer.kind}…
        </button>
      {/if}
    </div>
    <dl class="facts">
      {#each owners as { kind, name, target: link, note, status, origins }, index (index)}
        <dt>{kind}</dt>
        <dd>
          <div class="bar">
            {#if link}
              <button class="link" onclick={(event) => workspace.tabFor(event).openLink(link)}>
                <CutName {name} />
              </button>
            {:else}<CutName {name} />{/if}
            {#if link && link.context !== target.context}<ContextName id={link.context} />{/if}
            {#if status?.mode === 'suspended'}<span class="tag warning">Suspended</span>
            {:else if status}<span class="muted">{status.state}</span>{/if}
          </div>
          {#if note}<p class="prose warning">{note}</p>{/if}
        </dd>
        {#each origins as origin, index (index)}<OriginFacts {origin} />{/each}
      {/each}
    </dl>
  </section>
{/if}

<style>
  .facts {
    grid-template-columns: var(--label-width) minmax(0, 1fr);
    column-gap: var(--s2);
  }
  dd .link {
    display: block;
    flex: 0 1 auto;
    min-width: 0;
  }
</style>
