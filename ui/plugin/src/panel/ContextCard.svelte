<script lang="ts">
  import * as api from '../api/index.js';
  import { Action } from '../shared/action.svelte.js';
  import { now } from '../shared/clock.js';
  import { count } from '../shared/format.js';
  import { live } from '../shared/live.svelte.js';
  import Outcome from '../shared/Outcome.svelte';
  import FormDialog from './FormDialog.svelte';
  import { expiry, LOGIN_NAMES } from './login.js';
  import Marks from './Marks.svelte';
  import PathField from './PathField.svelte';
  import { getPanel } from './panel-state.svelte.js';
  import ConnectionSteps from './ConnectionSteps.svelte';

  let { context, ondelete }: { context: api.ContextInfo; ondelete: () => void } = $props();
  const panel = getPanel();
  const action = new Action();
  const testAction = new Action();
  let openDialog = $state<'name' | 'namespace' | 'path'>();
  let fieldValue = $state('');
  let steps = $state.raw<api.Step[]>([]);

  const expires = $derived(expiry(context, now));
  const watcherCount = $derived(live.watchersOf(context.id).length);
  const onclose = () => (openDialog = undefined);

  function showDialog(dialog: typeof openDialog, initialValue: string) {
    openDialog = dialog;
    fieldValue = initialValue;
    action.clear();
  }

  async function testConnection() {
    steps = [];
    const checkup = await api.checkConnection(context.id);
    steps = checkup.steps;
    if (!checkup.connected) throw new Error('Not connected');
    return `Connected: Kubernetes ${checkup.connected.version}, ${checkup.connected.latency} ms`;
  }

  async function exportContext() {
    await api.exportContext(context.id, fieldValue);
    action.result = `Exported to ${fieldValue}`;
  }
</script>

<section class="card stack padded" aria-label="Details of {context.label}">
  <h2 class="prose">{context.label}</h2>
  <Marks {context} />
  {#if context.problem}<p class="prose bad">{context.problem}</p>{/if}

  <div class="bar wrap">
    {#if live.isPermitted('check_connection')}
      <button disabled={testAction.busy} onclick={() => testAction.run(testConnection)}>
        {testAction.busy ? (context.login === 'exec' ? 'Waiting for login…' : 'Testing…') : 'Test connection'}
      </button>
    {/if}
    {#if (watcherCount || testAction.busy) && live.isPermitted('stop_context')}
      <button onclick={() => action.run(() => api.stopContext(context.id))}>
        Stop {watcherCount ? count(watcherCount, 'watcher') : ''}
      </button>
    {/if}
  </div>
  <Outcome action={testAction} />
  {#if steps.length}<ConnectionSteps {steps} />{/if}

  {#if live.isPermitted('edit')}
    <div class="bar wrap">
      {#if !context.standalone && context.id !== live.list.currentContext}
        <button
          disabled={action.busy}
          onclick={() => action.run(() => panel.edit({ action: 'makeCurrent', context: context.id }))}
        >
          Make current
        </button>
      {/if}
      <button onclick={() => showDialog('name', context.name)}>Rename…</button>
      <button onclick={() => showDialog('namespace', context.namespace)}>Set namespace…</button>
      {#if live.isPermitted('export_context')}
        <button onclick={() => showDialog('path', `~/${context.label.replace(/[^\w-]+/g, '-')}.kubeconfig`)}>
          Export…
        </button>
      {/if}
      <button class="bad" onclick={ondelete}>Delete…</button>
    </div>
  {/if}
  <Outcome {action} />
  <dl class="facts">
    {#if context.label !== context.name}
      <dt>Name</dt>
      <dd>{context.name}</dd>
    {/if}
    {#if context.family}
      <dt>Provider</dt>
      <dd>{context.family}</dd>
    {/if}
    <dt>Server</dt>
    <dd>{context.server || '–'}</dd>
    <dt>Cluster</dt>
    <dd>{context.cluster || '–'}</dd>
    <dt>User</dt>
    <dd>{context.user || '–'}</dd>
    <dt>Login</dt>
    <dd>
      {LOGIN_NAMES[context.login]}{#if expires}, <span class={expires.tone}>{expires.text}</span>{/if}
    </dd>
    <dt>Namespace</dt>
    <dd>{context.namespace || '–'}</dd>
    <dt>File</dt>
    <dd>{context.source}</dd>
  </dl>
</section>

{#if openDialog === 'name'}
  <FormDialog
    title="Rename {context.label}"
    verb="Rename"
    ready={fieldValue.trim() !== context.name}
    {onclose}
    submit={() => panel.edit({ action: 'rename', context: context.id, name: fieldValue.trim() })}
  >
    <label class="field">New name <input spellcheck="false" bind:value={fieldValue} /></label>
  </FormDialog>
{:else if openDialog === 'namespace'}
  <FormDialog
    title="Default namespace of {context.label}"
    verb="Save"
    {onclose}
    submit={() => panel.edit({ action: 'setNamespace', context: context.id, namespace: fieldValue.trim() })}
  >
    <label class="field">Namespace (empty for none) <input spellcheck="false" bind:value={fieldValue} /></label>
  </FormDialog>
{:else if openDialog === 'path'}
  <FormDialog title="Export {context.label}" verb="Export" {onclose} submit={exportContext}>
    <PathField label="Path of the new file" purposes={['save']} bind:value={fieldValue} />
    <p class="muted">The file holds this context's credentials, and only you can read it.</p>
  </FormDialog>
{/if}
