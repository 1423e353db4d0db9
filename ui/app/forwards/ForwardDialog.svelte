<script lang="ts">
  import { untrack } from 'svelte';
  import * as api from 'tauri-plugin-kubetend-api';
  import {
    Action,
    containersOf,
    defaultContainer,
    Dialog,
    field,
    list,
    Outcome,
    text,
    watchObject,
  } from 'tauri-plugin-kubetend-api/svelte';
  import ObjectPath from '../shell/ObjectPath.svelte';
  import { targetOf } from '../state/dock.svelte.js';
  import { setSaved } from '../state/forwards.svelte.js';
  import { getWorkspace } from '../state/workspace.svelte.js';

  let { resource, id, onclose }: { resource: string; id: api.RowId; onclose: () => void } = $props();
  const { dock } = getWorkspace();
  const action = new Action();
  const { last: lastObject } = watchObject(
    'forward',
    untrack(() => resource),
    () => id,
  );
  const target = $derived(targetOf(resource, id.name));
  /** The TCP ports that the Service, the pod or the workload's pod template declares, the default container's first. */
  const declaredPorts = $derived.by(() => {
    const pod = field(lastObject(), 'spec', 'template') ?? lastObject();
    const isDefault = (container: unknown) => text(container, 'name') === defaultContainer(pod);
    const containers = [...containersOf(pod).filter(isDefault), ...containersOf(pod).filter((it) => !isDefault(it))];
    const all = [
      ...list(lastObject(), 'spec', 'ports'),
      ...containers.flatMap((container) => list(container, 'ports')),
    ];
    return all
      .filter((port) => ['', 'TCP'].includes(text(port, 'protocol')))
      .map((port) => ({ number: text(port, 'port') || text(port, 'containerPort'), name: text(port, 'name') }));
  });
  // These two are undefined until the user edits the field, which shows a suggestion until then.
  let portInput = $state<string>();
  let localPortInput = $state<string>();
  let suggestedLocalPort = $state('');
  let isSaved = $state(false);
  const port = $derived((portInput ?? declaredPorts[0]?.number ?? '').trim());
  const localPortText = $derived((localPortInput ?? suggestedLocalPort).trim());

  /** Returns the local port to try first, or 0 if `remote` is not a port number. */
  function preferredLocalPort(remote: number): number {
    if (!Number.isInteger(remote) || remote < 1 || remote > 65_535) return 0;
    // Ports below 1024 need root, so 80 becomes 8080 and 443 becomes 8443.
    return remote < 1024 ? remote + 8000 : remote;
  }

  $effect(() => {
    const portNumber = Number(declaredPorts.find(({ name }) => name === port)?.number ?? port);
    const requestedPort = port;
    const preferred = preferredLocalPort(portNumber);
    suggestedLocalPort = '';
    if (!preferred) return;
    api.freePort(preferred).then(
      (free) => {
        if (requestedPort === port) suggestedLocalPort = String(free);
      },
      () => {},
    );
  });

  async function start() {
    if (!/^\d{0,5}$/.test(localPortText) || Number(localPortText) > 65_535)
      throw new Error('A local port is a number from 1 to 65535.');
    const request = {
      context: id.context,
      namespace: id.namespace,
      target,
      port: /^\d{1,5}$/.test(port) && Number(port) < 65_536 ? Number(port) : port,
    };
    const { localPort } = await api.startForward({ ...request, localPort: Number(localPortText) });
    if (isSaved) setSaved({ ...request, localPort }, true);
    dock.show('forwards');
    onclose();
  }

  function onsubmit(event: SubmitEvent) {
    event.preventDefault();
    void action.run(start);
  }
</script>

<Dialog label="Forward a port" {onclose}>
  <form class="stack" {onsubmit}>
    <h2>Forward a port</h2>
    <ObjectPath context={id.context} namespace={id.namespace} name={target} />
    <div class="bar fields">
      <label>
        Remote port
        <input
          name="port"
          placeholder="Number or name"
          spellcheck="false"
          bind:value={() => port, (value) => (portInput = value)}
        />
      </label>
      <label>
        Local port
        <input
          name="local"
          placeholder="Any free port"
          inputmode="numeric"
          bind:value={() => localPortText, (value) => (localPortInput = value)}
        />
      </label>
    </div>
    {#if declaredPorts.length > 1 || declaredPorts[0]?.name}
      <div class="bar wrap" role="group" aria-label="Declared ports">
        {#each declaredPorts as { number, name }, index (index)}
          <button
            type="button"
            class="small"
            aria-pressed={port === number || port === name}
            onclick={() => (portInput = number)}
          >
            {number}<span class="muted">{name}</span>
          </button>
        {/each}
      </div>
    {/if}
    <p class="muted">
      {resource === 'pods'
        ? 'This forwards to one pod. To survive a rollout, forward its Service or workload instead.'
        : 'The forward moves to the new pods after a rollout.'}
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
