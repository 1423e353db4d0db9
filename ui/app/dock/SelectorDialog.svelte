<!-- Asks for a label selector, and opens the merged log of the pods that match it. -->
<script lang="ts">
  import { openLogs } from 'tauri-plugin-kubetend-api';
  import { Action, count, Dialog, live, Outcome } from 'tauri-plugin-kubetend-api/svelte';
  import { Visit } from '../state/visit.svelte.js';
  import { getWorkspace } from '../state/workspace.svelte.js';

  let { onclose }: { onclose: () => void } = $props();
  const { tab, dock } = getWorkspace();
  const { contexts } = tab.place;
  const { sources } = new Visit({ ...tab.place, namespaced: true });
  const namespaces = [...new Set(sources.map(({ namespace }) => namespace ?? 'all namespaces'))].join(', ');
  let selector = $state(tab.visit.selector);

  const action = new Action();

  async function showLog() {
    const logSources = sources.map(({ context, namespace }) => ({ context, namespace, selector: selector.trim() }));
    // Stopped sources contact no cluster, so opening them only validates the selector.
    const stoppedSources = logSources.map((source) => ({ ...source, stopped: true }));
    const log = await openLogs({ sources: stoppedSources }, () => {});
    await log.close();
    dock.showLog(logSources);
    onclose();
  }

  function onsubmit(event: SubmitEvent) {
    event.preventDefault();
    void action.run(showLog);
  }
</script>

<Dialog label="Logs by labels" {onclose}>
  <form class="stack" {onsubmit}>
    <h2>Logs by labels</h2>
    <input aria-label="Label selector" placeholder="app=web,tier in (a,b)" spellcheck="false" bind:value={selector} />
    <p class="muted">
      One log of the pods in {namespaces} of {contexts.length > 2
        ? count(contexts.length, 'context')
        : contexts.map(live.labelOf).join(' and ')}.
    </p>
    <Outcome {action} />
    <div class="bar">
      <span class="grow"></span>
      <button type="button" onclick={onclose}>Cancel</button>
      <button class="primary" disabled={!selector.trim()}>Show</button>
    </div>
  </form>
</Dialog>
