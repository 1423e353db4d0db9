<!-- Says why Prometheus has not answered, and how to tell Kubetend where it is. -->
<script lang="ts">
  import type { Failure } from 'tauri-plugin-kubetend-api';
  import { Banner, live } from 'tauri-plugin-kubetend-api/svelte';
  import { capitalised } from '../lib/format.js';
  import { copyWithNotice } from '../state/notices.svelte.js';

  interface Props {
    context: string;
    error: Failure;
    configFile: string;
    hasCharts: boolean;
    onretry: () => void;
  }

  let { context, error, configFile, hasCharts, onretry }: Props = $props();
  const example = $derived(
    [
      'version: 1',
      'clusters:',
      `  - server: ${JSON.stringify(live.byId.get(context)?.server ?? '')}`,
      '    url: https://prometheus.example.com',
      '    # service: monitoring/prometheus:9090',
      '    # labels: { cluster: prod-eu }',
      '    # tokenFile: ~/prometheus-token',
      '',
    ].join('\n'),
  );
</script>

<Banner
  tone="warning"
  headline={hasCharts ? 'These charts are out of date' : 'There are no charts'}
  detail={error.code === 'notFound' ? capitalised(error.message) : error.message}
>
  <button onclick={onretry}>Retry</button>
</Banner>
{#if !hasCharts}
  <section class="stack" aria-label="Where Prometheus is">
    <p class="prose">
      Add this cluster under <code>clusters</code> in <code>{configFile}</code>. A new file looks like this:
    </p>
    <pre class="prose">{example}</pre>
    <p><button class="small" onclick={() => copyWithNotice(example, 'the example')}>Copy</button></p>
  </section>
{/if}

<style>
  section {
    padding: var(--s3) var(--s4) 0;
  }
  pre {
    padding: var(--s2);
    border-radius: var(--radius);
    background: var(--surface);
  }
</style>
