<!-- Sets whether a context is production: not at all, only its namespace, or its whole cluster. -->
<script lang="ts">
  import * as api from '../api/index.js';
  import { Action } from '../shared/action.svelte.js';
  import Outcome from '../shared/Outcome.svelte';
  import FormDialog from './FormDialog.svelte';
  import { joinNames } from './join-names.js';

  let { context }: { context: api.ContextInfo } = $props();
  const action = new Action();
  let pendingChoice = $state<api.Production>();
  const namespaces = $derived(context.productionNamespaces);
  const current = $derived.by((): api.Production => {
    if (!context.production) return 'off';
    return namespaces.length ? 'namespace' : 'cluster';
  });

  function choose(production: api.Production) {
    if (production === current) return;
    const removesLock = production === 'off' || current === 'cluster';
    if (removesLock) pendingChoice = production;
    else void action.run(() => api.setProduction(context.id, production));
  }
</script>

{#snippet choice(production: api.Production, label: string)}
  <button aria-pressed={current === production} onclick={() => choose(production)}>
    <span class="clip">{label}</span>
  </button>
{/snippet}

<div class="production-setting stack">
  <div class="bar wrap" role="group" aria-label="Production">
    <span class="muted">Production</span>
    {@render choice('off', 'No')}
    {#if context.namespace}{@render choice('namespace', `Only ${context.namespace}`)}{/if}
    {@render choice('cluster', 'Whole cluster')}
  </div>
  {#if namespaces.length}
    <p class="prose muted">
      Every context of this cluster starts locked in {joinNames(namespaces)}, and for cluster-scoped objects.
    </p>
  {:else if context.production}
    <p class="prose muted">Every context of this cluster starts locked.</p>
  {/if}
  <Outcome {action} />
</div>

{#if pendingChoice}
  {const production = $derived(pendingChoice)}
  <FormDialog
    title={production === 'off' ? `Is ${context.label} not production?` : `Is only ${context.namespace} production?`}
    verb={production === 'off' ? 'Not production' : 'Only this namespace'}
    dangerous
    onclose={() => (pendingChoice = undefined)}
    submit={() => api.setProduction(context.id, production)}
  >
    <p class="prose">
      {#if production === 'namespace'}
        The cluster's other namespaces
      {:else if current === 'namespace'}
        The namespace {context.namespace || 'default'}
      {:else}
        The whole cluster
      {/if}
      will allow changes and shells without unlocking. This applies to every context of this cluster.
    </p>
  </FormDialog>
{/if}
