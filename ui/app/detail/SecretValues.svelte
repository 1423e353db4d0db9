<!-- Lists a Secret's keys. It fetches the values only when the user chooses Reveal. -->
<script lang="ts">
  import * as api from 'tauri-plugin-kubetend-api';
  import { Action, copy, count, Outcome } from 'tauri-plugin-kubetend-api/svelte';
  import { pairs } from '../lib/fields.js';

  let { context, secret, sizes }: { context: string; secret: api.KubeObject; sizes: Partial<Record<string, number>> } =
    $props();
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
    {const size = $derived(Object.hasOwn(sizes, key) ? sizes[key] : undefined)}
    <div>
      <div class="bar">
        <span class="clip muted">{key}</span>
        {#if size !== undefined}<span class="muted">{count(size, 'byte')}</span>{/if}
        {#if value}<button class="link" aria-label="Copy {key}" onclick={() => action.run(() => copy(value))}>
            Copy
          </button>{/if}
      </div>
      <pre class="prose">{value && value.length > 4000 ? `${value.slice(0, 4000)}…` : (value ?? '••••••••')}</pre>
    </div>
  {/each}
  <Outcome {action} />
</section>
