<!-- Shows where a link leads. Nothing connects until the user opens it. -->
<script lang="ts">
  import { Dialog, live, rangeLabel } from 'tauri-plugin-kubetend-api/svelte';
  import { shell } from '../state/shell.svelte.js';
  import { getWorkspace } from '../state/workspace.svelte.js';
  import { parseLink } from './links.js';

  let { onclose }: { onclose: () => void } = $props();
  const workspace = getWorkspace();
  const place = $derived(parseLink(shell.link));
  const sameServer = $derived(live.contexts.filter(({ server }) => server === place?.server));
  let context = $derived((sameServer.find(({ name }) => name === place?.context) ?? sameServer[0])?.id ?? '');

  function open(event: SubmitEvent) {
    event.preventDefault();
    if (!place) return;
    const { resource, namespace, name, range } = place;
    shell.timeRange = range;
    if (resource === 'helm') workspace.tab.goTo({ contexts: [context], namespaces: [namespace] });
    workspace.tab.openLink({ context, resource, namespace, name });
    onclose();
  }
</script>

<Dialog label="Open a link" {onclose} wide>
  <form class="stack" onsubmit={open}>
    <h2>Open a link</h2>
    <input aria-label="Link" placeholder="kubetend://open?…" spellcheck="false" bind:value={shell.link} />
    {#if place}
      <p>
        It leads to <strong>{place.resource} {[place.namespace, place.name].filter(Boolean).join('/')}</strong>
        in {place.context} ({place.server}){place.range ? `, from ${rangeLabel(place.range)}` : ''}.
      </p>
      {#if !sameServer.length}<p class="prose warning">None of your contexts has that server.</p>{/if}
      <label>
        Open it in
        <select bind:value={context}>
          <option value="" disabled>Choose a context…</option>
          {#each live.contexts as { id, label } (id)}<option value={id}>{label}</option>{/each}
        </select>
      </label>
    {:else if shell.link.trim()}
      <p class="bad" role="alert">This is not a valid kubetend:// link.</p>
    {/if}
    <div class="bar">
      <span class="grow"></span>
      <button type="button" onclick={onclose}>Cancel</button>
      <button class="primary" disabled={!place || !context}>Open</button>
    </div>
  </form>
</Dialog>
