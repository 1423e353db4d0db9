<script lang="ts">
  import * as api from '../api/index.js';
  import { Action } from '../shared/action.svelte.js';
  import { now } from '../shared/clock.js';
  import { count } from '../shared/format.js';
  import { live } from '../shared/live.svelte.js';
  import Outcome from '../shared/Outcome.svelte';
  import Form from './Form.svelte';
  import { expiry, LOGIN_NAMES } from './login.js';
  import Marks from './Marks.svelte';
  import PathField from './PathField.svelte';
  import { getPanel } from './shared.svelte.js';
  import Steps from './Steps.svelte';

  let { context, ondelete }: { context: api.ContextInfo; ondelete: () => void } = $props();
  const panel = getPanel();
  const [action, test] = [new Action(), new Action()];
  let asking = $state<'name' | 'namespace' | 'path'>();
  let answer = $state('');
  let steps = $state.raw<api.Step[]>([]);

  const expires = $derived(expiry(context, now));
  const watchers = $derived(live.watchersOf(context.id).length);
  const onclose = () => (asking = undefined);

  function ask(what: typeof asking, suggestion: string) {
    [asking, answer] = [what, suggestion];
    action.clear();
  }

  async function testConnection() {
    steps = [];
    const checkup = live.may('check_connection')
      ? await api.checkConnection(context.id)
      : { steps, connected: await api.testConnection(context.id) };
    steps = checkup.steps;
    if (!checkup.connected) throw new Error('Not connected');
    return `Connected: Kubernetes ${checkup.connected.version}, ${checkup.connected.latency} ms`;
  }

  async function exportContext() {
    await api.exportContext(context.id, answer);
    action.result = `Exported to ${answer}`;
  }
</script>

<section class="card stack padded" aria-label="Details of {context.label}">
  <h2 class="prose">{context.label}</h2>
  <Marks {context} />
  {#if context.problem}<p class="prose bad">{context.problem}</p>{/if}

  <div class="bar wrap">
    {#if live.may('test_connection')}
      <button disabled={test.busy} onclick={() => test.run(testConnection)}>
        {test.busy ? (context.login === 'exec' ? 'Waiting for login…' : 'Testing…') : 'Test connection'}
      </button>
    {/if}
    {#if (watchers || test.busy) && live.may('stop_context')}
      <button onclick={() => action.run(() => api.stopContext(context.id))}>
        Stop {watchers ? count(watchers, 'watcher') : ''}
      </button>
    {/if}
  </div>
  <Outcome action={test} />
  {#if steps.length}<Steps {steps} />{/if}

  {#if live.may('edit')}
    <div class="bar wrap">
      {#if !context.standalone && context.id !== live.list.currentContext}
        <button
          disabled={action.busy}
          onclick={() => action.run(() => panel.edit({ action: 'makeCurrent', context: context.id }))}
        >
          Make current
        </button>
      {/if}
      <button onclick={() => ask('name', context.name)}>Rename…</button>
      <button onclick={() => ask('namespace', context.namespace)}>Set namespace…</button>
      {#if live.may('export_context')}
        <button onclick={() => ask('path', `~/${context.label.replace(/[^\w-]+/g, '-')}.kubeconfig`)}>Export…</button>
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

{#if asking === 'name'}
  <Form
    title="Rename {context.label}"
    verb="Rename"
    ready={answer.trim() !== context.name}
    {onclose}
    submit={() => panel.edit({ action: 'rename', context: context.id, name: answer.trim() })}
  >
    <label class="field">New name <input spellcheck="false" bind:value={answer} /></label>
  </Form>
{:else if asking === 'namespace'}
  <Form
    title="Default namespace of {context.label}"
    verb="Save"
    {onclose}
    submit={() => panel.edit({ action: 'setNamespace', context: context.id, namespace: answer.trim() })}
  >
    <label class="field">Namespace, or nothing for none <input spellcheck="false" bind:value={answer} /></label>
  </Form>
{:else if asking === 'path'}
  <Form title="Export {context.label}" verb="Export" {onclose} submit={exportContext}>
    <PathField label="Path of the new file" purposes={['save']} bind:value={answer} />
    <p class="muted">The file holds this context's credentials, and only you can read it.</p>
  </Form>
{/if}
