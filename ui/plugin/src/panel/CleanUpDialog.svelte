<script lang="ts">
  import { SvelteMap } from 'svelte/reactivity';
  import * as api from '../api/index.js';
  import { Action } from '../shared/action.svelte.js';
  import ContextName from '../shared/ContextName.svelte';
  import { count, number } from '../shared/format.js';
  import { live } from '../shared/live.svelte.js';
  import Outcome from '../shared/Outcome.svelte';
  import DeletePreview from './DeletePreview.svelte';
  import FormDialog from './FormDialog.svelte';
  import { getPanel } from './panel-state.svelte.js';
  import { ServerProbe } from './server-probe.svelte.js';
  import ContextTags from './ContextTags.svelte';

  const CAUSE_LABELS: Record<api.DefunctCause, string> = {
    expired: 'Expired',
    dangling: 'Dangling',
    silent: 'No answer',
  };
  let { onclose }: { onclose: () => void } = $props();
  const action = new Action();
  const panel = getPanel();
  let defunct = $state.raw<api.Defunct[]>();
  let probe = $state.raw<ServerProbe>();
  let prune = $state(false);
  const selection = new SvelteMap<string, boolean>();

  const defunctIds = $derived(new Set(defunct?.map(({ context }) => context)));
  const unreachable = $derived(probe?.unreachable.filter(({ context }) => !defunctIds.has(context)) ?? []);
  const findings = $derived([...(defunct ?? []), ...unreachable].filter(({ context }) => live.byId.has(context)));
  const isSelected = ({ context }: api.Defunct) => selection.get(context) ?? false;
  const contexts = $derived(findings.filter(isSelected).map(({ context }) => context));

  // The list reloads with the kubeconfig, so a context that is fixed meanwhile disappears. Only the first result is
  // preselected, so that a context which appears later is not selected without the user noticing.
  $effect(() => {
    void live.list;
    void action.run(async () => {
      const latest = await api.listDefunct();
      if (!defunct) for (const { context } of latest) selection.set(context, true);
      defunct = latest;
    });
  });
  $effect(() => probe?.stop);

  function startProbe() {
    const candidates = live.contexts.filter(({ id, problem }) => !problem && !defunctIds.has(id));
    probe = new ServerProbe(candidates.map(({ id }) => id));
  }

  function selectAll(selected: boolean) {
    for (const { context } of findings) selection.set(context, selected);
  }
</script>

<FormDialog
  title="Clean up contexts"
  verb={contexts.length ? `Delete ${count(contexts.length, 'context')}` : 'Delete'}
  ready={contexts.length > 0}
  dangerous
  wide
  {onclose}
  submit={() => panel.edit({ action: 'delete', contexts, prune })}
>
  {#if live.isPermitted('probe_context')}
    <div class="bar survey">
      <p class="grow muted" role="status">
        {#if !probe}
          Servers are contacted only if you ask, and without credentials.
        {:else if probe.running}
          Checked {number(probe.done)} of {number(probe.total)}…
        {:else}
          {number(probe.answered)} of {number(probe.total)} answered.
          {#if probe.failed}{number(probe.failed)} could not be checked.{/if}
          {#if probe.unreachable.length}A server also fails to respond while its VPN is off.{/if}
        {/if}
      </p>
      <button type="button" onclick={() => (probe?.running ? probe.stop() : startProbe())}>
        {probe?.running ? 'Stop asking' : 'Check servers'}
      </button>
    </div>
  {/if}
  <Outcome {action} />
  {#if findings.length}
    <label>
      <input
        type="checkbox"
        aria-label="Select all"
        checked={contexts.length === findings.length}
        onchange={({ currentTarget }) => selectAll(currentTarget.checked)}
      />
      {number(contexts.length)} of {number(findings.length)} selected
    </label>
    <ul class="lines picks">
      {#each findings as finding (finding.context)}
        <li>
          <label>
            <input
              type="checkbox"
              aria-label="Delete {live.labelOf(finding.context)}"
              bind:checked={() => isSelected(finding), (selected) => selection.set(finding.context, selected)}
            />
            <div class="grow">
              <div class="bar"><ContextName id={finding.context} /><ContextTags id={finding.context} /></div>
              <div class="about muted">
                <span class="warning">{CAUSE_LABELS[finding.cause]}:</span>
                {finding.message}
              </div>
            </div>
          </label>
        </li>
      {/each}
    </ul>
    {#if contexts.length}<DeletePreview {contexts} bind:prune />{/if}
  {:else if defunct}
    <p>No context has an expired certificate, or names a cluster, user or file that is gone.</p>
  {/if}
</FormDialog>
