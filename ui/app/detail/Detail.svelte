<script lang="ts" module>
  /** The next object opens on the same tab. */
  let chosen = $state('Summary');
</script>

<script lang="ts">
  import type { RowId } from '$plugin/api/index.js';
  import ContextName from '$plugin/shared/ContextName.svelte';
  import Icon from '$plugin/shared/Icon.svelte';
  import State from '$plugin/shared/State.svelte';
  import Tabs from '$plugin/shared/Tabs.svelte';
  import { untrack } from 'svelte';
  import Banner from '../browse/Banner.svelte';
  import { focus } from '../shell/keys.js';
  import { Watch } from '../state/watch.svelte.js';
  import Events from './Events.svelte';
  import Logs from './Logs.svelte';
  import Summary from './Summary.svelte';
  import Yaml from './Yaml.svelte';

  let { id, resource, onclose }: { id: RowId; resource: string; onclose: () => void } = $props();
  const { context, namespace, name } = untrack(() => id);
  const watch = new Watch('details', () => ({
    context,
    resource,
    namespace,
    fieldSelector: `metadata.name=${name.replace(/[\\,=]/g, '\\$&')}`,
  }));
  const object = $derived(watch.items.find((item) => item.object?.metadata.name === name)?.object);
  const tabs = $derived(['Summary', 'Events', 'YAML', ...(resource === 'pods' ? ['Logs'] : [])]);
  const tab = $derived(tabs.includes(chosen) ? chosen : 'Summary');

  function close() {
    onclose();
    focus('table');
  }
</script>

<aside aria-label="Details of {name}">
  <header>
    <div class="bar">
      <h2 class="clip grow" title={name}>{name}</h2>
      <State status={watch.status} />
      <button class="quiet" aria-label="Close details" onclick={close}><Icon name="close" /></button>
    </div>
    <div class="bar muted">
      <ContextName id={context} /><span class="clip">
        {[namespace, object?.kind]
          .filter(Boolean)
          .map((part) => `/ ${part}`)
          .join(' ')}
      </span>
    </div>
  </header>
  <Tabs label="Details" {tabs} bind:current={() => tab, (tab) => (chosen = tab)} />
  <Banner {context} status={watch.status} onresume={watch.resume} />
  <div class="page" role="tabpanel" aria-label={tab}>
    {#if !object}
      {#if watch.status.state === 'live'}
        <div class="empty">
          <h2>This object is gone</h2>
          <p>It shows here again if one of the same name is made.</p>
        </div>
      {/if}
    {:else if tab === 'Summary'}
      <Summary {context} {object} />
    {:else if tab === 'Events'}
      <Events {context} {object} />
    {:else if tab === 'YAML'}
      <Yaml {object} />
    {:else}
      <Logs {context} pod={object} />
    {/if}
  </div>
</aside>

<style>
  aside {
    display: flex;
    flex: none;
    flex-direction: column;
    width: clamp(440px, 50%, 900px);
    border-left: 1px solid var(--line);
  }
  header {
    padding: var(--s2) var(--s2) 0 var(--s4);
  }
  .page {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-height: 0;
  }
  .page :global(.tools) {
    padding: var(--s2) var(--s4);
    border-bottom: 1px solid var(--line);
  }
  .page :global(.sheet) {
    flex: 1;
    gap: var(--s4);
    padding: var(--s4);
    overflow: auto;
  }
  .page :global(.code) {
    padding: var(--s1) 0;
    font: 12px var(--mono);
  }
  .page :global(.code .virtual-rows) {
    width: max-content;
    min-width: 100%;
  }
  .page :global(.code .line) {
    padding: 0 var(--s4);
    line-height: var(--row);
    white-space: pre;
  }
</style>
