<script lang="ts">
  import type { KubeObject } from '$plugin/api/index.js';
  import { count } from '$plugin/shared/format.js';
  import { containersOf, field, list, text } from './fields.js';

  let { pod }: { pod: KubeObject } = $props();
  const statuses = $derived(
    ['container', 'initContainer', 'ephemeralContainer'].flatMap((key) => list(pod, 'status', `${key}Statuses`)),
  );
  const exit = (end: unknown) => `${text(end, 'reason') || 'Exited'}, exit code ${text(end, 'exitCode')}`;

  function stateOf(status: unknown): { word: string; tone: string } {
    const [waiting, ended] = [text(status, 'state', 'waiting', 'reason'), field(status, 'state', 'terminated')];
    if (ended) return { word: exit(ended), tone: text(ended, 'exitCode') === '0' ? 'done' : 'bad' };
    if (!field(status, 'state', 'running'))
      return { word: waiting || 'Not started', tone: /Err|BackOff|Invalid/.test(waiting) ? 'bad' : 'warning' };
    return field(status, 'ready') ? { word: 'Running', tone: 'good' } : { word: 'Running, not ready', tone: 'warning' };
  }
</script>

<section class="stack">
  <h3>Containers</h3>
  {#each containersOf(pod) as container, index (index)}
    {const status = $derived(statuses.find((status) => text(status, 'name') === text(container, 'name')))}
    {const { word, tone } = $derived(stateOf(status))}
    {const last = $derived(field(status, 'lastState', 'terminated'))}
    <div class="container">
      <div class="bar">
        <strong class="clip grow">{text(container, 'name')}</strong><span class="state {tone}">{word}</span>
      </div>
      <p class="prose muted">{text(container, 'image')}</p>
      <p class="prose">
        {text(status, 'state', 'waiting', 'message') || text(status, 'state', 'terminated', 'message')}
      </p>
      {#if last}<p class="prose">
          {count(Number(text(status, 'restartCount')), 'restart')}. Last run: <span class="bad">{exit(last)}</span>
        </p>{/if}
    </div>
  {/each}
</section>

<style>
  .container {
    padding: var(--s2) var(--s3);
    border: 1px solid var(--line);
    border-radius: var(--radius);
  }
</style>
