<!-- Lists a Secret's keys. It fetches the values only when the user chooses Reveal. -->
<script lang="ts">
  import * as api from 'tauri-plugin-kubetend-api';
  import { Action, copy, Outcome } from 'tauri-plugin-kubetend-api/svelte';
  import { pairs } from '../lib/fields.js';

  let { context, secret }: { context: string; secret: api.KubeObject } = $props();
  const action = new Action();
  let values = $state.raw<Record<string, string>>();

  async function toggleReveal() {
    values = values
      ? undefined
      : await api.revealSecret(context, secret.metadata.namespace ?? '', secret.metadata.name);
  }
</script>

<section class="stack">
  <div class="bar">
    <h3 class="grow">Data</h3>
    <button class="small" disabled={action.busy} onclick={() => action.run(toggleReveal)}>
      {values ? 'Hide' : 'Reveal'}
    </button>
  </div>
  {#each pairs(secret, 'data') as [key] (key)}
    {const value = $derived(values?.[key])}
    <div>
      <div class="bar">
        <span class="clip muted">{key}</span>
        {#if value}<button class="link" aria-label="Copy {key}" onclick={() => action.run(() => copy(value))}>
            Copy
          </button>{/if}
      </div>
      <pre class="prose">{value && value.length > 4000 ? `${value.slice(0, 4000)}…` : (value ?? '••••••••')}</pre>
    </div>
  {/each}
  <Outcome {action} />
</section>
