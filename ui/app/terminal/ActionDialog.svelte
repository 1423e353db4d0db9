<!-- Asks before one of the user's actions runs, and for the container if the action needs one. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import { on } from 'tauri-plugin-kubetend-api';
  import { containerNames, defaultContainer, Dialog, Locked, watchObject } from 'tauri-plugin-kubetend-api/svelte';
  import ObjectPath from '../shell/ObjectPath.svelte';
  import type { RequestedAction } from '../state/shell.svelte.js';

  const props: { requested: RequestedAction; onclose: () => void } = $props();
  const { requested, onclose } = untrack(() => ({ ...props }));
  const { action, resource, id, run } = requested;
  const pod = action.needsContainer && resource === 'pods' ? watchObject('action', resource, () => id).last : undefined;
  let chosenContainer = $state<string>();
  const container = $derived(chosenContainer ?? defaultContainer(pod?.()));
  const quoted = (word: string) => (/^[^\s'"]+$/.test(word) ? word : `'${word}'`);

  // What the user confirms is for this cluster, so the dialog closes if the context no longer leads there.
  $effect(() => {
    const listening = on('contexts-changed', ({ removed, repointed }) => {
      if ([...removed, ...repointed].includes(id.context)) onclose();
    });
    return () => void listening.then((stop) => stop());
  });

  function onsubmit(event: SubmitEvent) {
    event.preventDefault();
    const chosen = container;
    onclose();
    run(chosen);
  }
</script>

<Dialog label={action.name} {onclose}>
  <!-- svelte-ignore a11y_autofocus (no key that was typed ahead may press a button) -->
  <form class="stack" tabindex="-1" autofocus {onsubmit}>
    <h2 class="prose">{action.name}</h2>
    <ObjectPath context={id.context} namespace={id.namespace} name={id.name} />
    <Locked context={id.context} namespace={id.namespace} />
    {#if pod}
      <label>
        Container
        <select class="grow" bind:value={() => container, (name) => (chosenContainer = name)}>
          {#each containerNames(pod()) as name (name)}<option>{name}</option>{/each}
        </select>
      </label>
    {/if}
    <pre class="prose">{action.command.map(quoted).join(' ')}</pre>
    <div class="bar">
      <span class="grow muted">It runs on this computer.</span>
      <button type="button" onclick={onclose}>Cancel</button>
      <button class="primary" disabled={!!pod && !container}>Run</button>
    </div>
  </form>
</Dialog>

<style>
  form {
    outline: none;
  }
  pre {
    padding: var(--s2);
    border-radius: var(--radius);
    background: var(--surface);
  }
</style>
