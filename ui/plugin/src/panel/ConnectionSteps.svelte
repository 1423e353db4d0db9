<!-- Lists the steps of a connection test, each with its outcome. -->
<script lang="ts">
  import type { Stage, Step, StepOutcome } from '../api/index.js';

  let { steps }: { steps: Step[] } = $props();
  const STAGE_LABELS: Record<Stage, string> = {
    file: 'File',
    proxy: 'Proxy',
    name: 'Name',
    tcp: 'TCP',
    tls: 'TLS',
    login: 'Login',
    identity: 'You are',
    access: 'May list',
  };
  const OUTCOMES: Record<StepOutcome, { word: string; tone: string }> = {
    passed: { word: 'OK', tone: 'good' },
    skipped: { word: 'Skipped', tone: 'done' },
    warning: { word: 'Note', tone: 'warning' },
    failed: { word: 'Failed', tone: 'bad' },
  };
</script>

<ol class="steps" aria-label="Steps of connecting">
  {#each steps as { stage, outcome, message, code } (stage)}
    {const { word, tone } = $derived(OUTCOMES[outcome])}
    <li {@attach (item) => void (code && item.scrollIntoView({ block: 'nearest' }))}>
      <span class="muted">{STAGE_LABELS[stage]}</span>
      <span class="state {tone}">{word}</span>
      <p class={['prose', { muted: outcome === 'skipped' }]}>
        {message}{#if code === 'terminalNeeded'}. Open the context to log in.{/if}
      </p>
    </li>
  {/each}
</ol>
