<script lang="ts">
  import { untrack } from 'svelte';
  import * as api from 'tauri-plugin-kubetend-api';
  import { Action } from 'tauri-plugin-kubetend-api/parts/shared/action.svelte.js';
  import Dialog from 'tauri-plugin-kubetend-api/parts/shared/Dialog.svelte';
  import Outcome from 'tauri-plugin-kubetend-api/parts/shared/Outcome.svelte';
  import { containersOf, field, list, text } from 'tauri-plugin-kubetend-api/parts/shared/fields.js';
  import { watchObject } from 'tauri-plugin-kubetend-api/parts/shared/object.svelte.js';
  import Subject from '../shell/Subject.svelte';
  import { targetOf } from '../state/dock.svelte.js';
  import { setSaved } from '../state/forwards.js';
  import { getWorkspace } from '../state/workspace.svelte.js';

  let { resource, id, onclose }: { resource: string; id: api.RowId; onclose: () => void } = $props();
  const [{ dock }, action] = [getWorkspace(), new Action()];
  const { last } = watchObject(
    'forward',
    untrack(() => resource),
    () => id,
  );
  const target = $derived(targetOf(resource, id.name));
  const ports = $derived.by(() => {
    const containers = containersOf(field(last(), 'spec', 'template') ?? last());
    const all = [...list(last(), 'spec', 'ports'), ...containers.flatMap((container) => list(container, 'ports'))];
    return all
      .filter((port) => ['', 'TCP'].includes(text(port, 'protocol')))
      .map((port) => ({ number: text(port, 'port') || text(port, 'containerPort'), name: text(port, 'name') }));
  });
  /** What the user has typed, if anything. */
  let [chosen, chosenLocal]: (string | undefined)[] = $state([]);
  let offered = $state('');
  let isSaved = $state(false);
  const port = $derived((chosen ?? ports[0]?.number ?? '').trim());
  const local = $derived((chosenLocal ?? offered).trim());

  $effect(() => {
    const number = Number(ports.find(({ name }) => name === port)?.number ?? port);
    const asked = port;
    // Ports below 1024 need root, so 80 becomes 8080 and 443 becomes 8443.
    const preferred =
      Number.isInteger(number) && number > 0 && number < 65_536 ? number + (number < 1024 ? 8000 : 0) : 0;
    offered = '';
    if (preferred)
      api.freePort(preferred).then(
        (free) => asked === port && (offered = String(free)),
        () => {},
      );
  });

  async function start() {
    if (!/^\d{0,5}$/.test(local) || Number(local) > 65_535)
      throw new Error('A local port is a number from 1 to 65535.');
    const request = {
      context: id.context,
      namespace: id.namespace,
      target,
      port: /^\d{1,5}$/.test(port) && Number(port) < 65_536 ? Number(port) : port,
    };
    const { localPort } = await api.startForward({ ...request, localPort: Number(local) });
    if (isSaved) setSaved({ ...request, localPort }, true);
    dock.show('forwards');
    onclose();
  }
</script>

<Dialog label="Forward a port" {onclose}>
  <form class="stack" onsubmit={(event) => (event.preventDefault(), action.run(start))}>
    <h2>Forward a port</h2>
    <Subject context={id.context} namespace={id.namespace} name={target} />
    <div class="bar fields">
      <label>
        Its port
        <input
          name="port"
          placeholder="Number or name"
          spellcheck="false"
          bind:value={() => port, (typed) => (chosen = typed)}
        />
      </label>
      <label>
        Local port
        <input
          name="local"
          placeholder="Any free one"
          inputmode="numeric"
          bind:value={() => local, (typed) => (chosenLocal = typed)}
        />
      </label>
    </div>
    {#if ports.length > 1 || ports[0]?.name}
      <div class="bar wrap" role="group" aria-label="Declared ports">
        {#each ports as { number, name }, index (index)}
          <button
            type="button"
            class="small"
            aria-pressed={port === number || port === name}
            onclick={() => (chosen = number)}
          >
            {number}<span class="muted">{name}</span>
          </button>
        {/each}
      </div>
    {/if}
    <p class="muted">
      {resource === 'pods'
        ? 'It leads to this one pod. To follow a rollout, forward its Service or workload.'
        : 'It follows the pods through a rollout.'}
      Every program on this computer can use it.
    </p>
    <Outcome {action} />
    <div class="bar">
      <label class="grow"><input type="checkbox" bind:checked={isSaved} />Save for later</label>
      <button type="button" onclick={onclose}>Cancel</button>
      <button class="primary" disabled={!port || action.busy}>{action.busy ? 'Starting…' : 'Forward'}</button>
    </div>
  </form>
</Dialog>

<style>
  .fields label {
    flex: 1;
    flex-direction: column;
    gap: var(--s1);
    align-items: stretch;
  }
</style>
