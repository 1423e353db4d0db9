<script lang="ts">
  import * as api from '../api/index.js';
  import { live } from '../shared/live.svelte.js';
  import FormDialog from './FormDialog.svelte';
  import { joinNames } from './join-names.js';
  import PathField from './PathField.svelte';
  import { getPanel } from './panel-state.svelte.js';

  interface Decision {
    entry: api.ImportEntry;
    resolution: 'rename' | 'keep' | 'replace';
    name: string;
  }

  const CLASH_LABELS = {
    none: 'new',
    same: 'already there',
    borrowed: 'yours: the import does not define it',
    different: 'name taken',
  };
  const CLASH_TONES = { none: 'good', same: 'muted', borrowed: 'warning', different: 'warning' };
  let { onclose }: { onclose: () => void } = $props();
  const panel = getPanel();
  let path = $state('');
  let text = $state('');
  let preview = $state.raw<api.ImportPreview>();
  let decisions = $state<Decision[]>([]);
  const source = $derived<api.ImportSource>(text.trim() ? { text } : { file: path.trim() });
  const filledFieldCount = $derived([path, text].filter((field) => field.trim()).length);
  const replacedContexts = $derived.by(() => {
    const contexts = decisions.filter(
      ({ entry, resolution }) => entry.section === 'context' && resolution === 'replace',
    );
    return new Set(contexts.map(({ entry }) => entry.name));
  });

  async function submit() {
    if (!preview) {
      preview = await api.previewImport(source);
      decisions = preview.entries.map((entry) => ({ entry, resolution: 'rename', name: entry.freeName ?? '' }));
      return false;
    }
    const choices = decisions
      .filter(({ entry }) => entry.clash === 'different')
      .map(({ entry, resolution, name }) => ({
        section: entry.section,
        name: entry.name,
        resolution: resolution === 'rename' ? { rename: name } : resolution,
      }));
    await panel.edit({ action: 'import', source, digest: preview.digest, choices });
  }
</script>

<FormDialog
  title="Import contexts"
  verb={preview ? 'Import' : 'Preview'}
  ready={filledFieldCount === 1}
  wide
  {submit}
  {onclose}
>
  {#if preview}
    <p class="muted prose">New entries go to {preview.target}</p>
    <ul>
      {#each decisions as decision (decision)}
        {const { entry } = $derived(decision)}
        <li class="entry stack">
          <div class="bar">
            <span class="section muted">{entry.section}</span>
            <strong class="prose">{entry.name}</strong>
            <span class="tag {CLASH_TONES[entry.clash]}">
              {CLASH_LABELS[entry.clash]}
            </span>
          </div>
          {#if entry.server}<p class="prose muted">Connects to {entry.server}</p>{/if}
          {#if entry.command}
            <p class="prose warning">
              Runs on your computer when opened: <code>
                {entry.command.map((word) => (/^[\w./:=@•-]+$/.test(word) ? word : JSON.stringify(word))).join(' ')}
              </code>
            </p>
          {/if}
          {#each entry.files as file, index (index)}<p class="prose warning">Reads <code>{file}</code></p>{/each}
          {#if entry.clash === 'different'}
            <div class="bar">
              <select aria-label="What to do with {entry.section} {entry.name}" bind:value={decision.resolution}>
                <option value="rename">Import as</option>
                <option value="keep">{entry.section === 'context' ? 'Leave it out' : 'Use mine instead'}</option>
                <option value="replace">Replace mine</option>
              </select>
              {#if decision.resolution === 'rename'}
                <input
                  class="grow"
                  aria-label="New name of {entry.section} {entry.name}"
                  spellcheck="false"
                  bind:value={decision.name}
                />
              {/if}
            </div>
            {const affected = $derived(entry.usedBy.filter((id) => !replacedContexts.has(id)).map(live.labelOf))}
            {#if decision.resolution === 'replace' && affected.length}
              <p class="warning" role="status">
                {joinNames(affected)}
                {affected.length > 1 ? 'use' : 'uses'} your {entry.section} of this name, and would {entry.section ===
                'user'
                  ? 'log in with the imported credentials'
                  : 'connect to the imported server'} instead.
              </p>
            {/if}
          {/if}
        </li>
      {/each}
    </ul>
  {:else}
    <PathField label="Path of a kubeconfig" purposes={['file']} bind:value={path} />
    <textarea rows="9" aria-label="Kubeconfig text" placeholder="Or paste its text" spellcheck="false" bind:value={text}
    ></textarea>
    {#if filledFieldCount > 1}<p class="warning" role="alert">Give a path or the text, not both.</p>{/if}
  {/if}
</FormDialog>
