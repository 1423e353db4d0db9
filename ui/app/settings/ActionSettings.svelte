<!-- Lists the user's own actions and the mistakes in their files, and imports the plugins of k9s. -->
<script lang="ts">
  import { importK9sPlugins } from 'tauri-plugin-kubetend-api';
  import { Action, count, formatChord, IS_MAC, Outcome } from 'tauri-plugin-kubetend-api/svelte';
  import { BUILT_IN_ACTIONS } from '../actions/index.js';
  import { keyConflict } from '../actions/user.js';
  import { pickPath } from '../state/backend.js';
  import { notices } from '../state/notices.svelte.js';
  import { userActionFiles } from '../state/user-actions.svelte.js';

  const K9S_PLUGINS = IS_MAC ? '~/Library/Application Support/k9s/plugins.yaml' : '~/.config/k9s/plugins.yaml';
  const importing = new Action();
  let list: HTMLElement;
  let path = $state(K9S_PLUGINS);
  let skipped = $state.raw<string[]>([]);
  const { folder, actions, errors } = $derived(userActionFiles.list);
  void userActionFiles.refresh();

  async function importPlugins() {
    skipped = [];
    list.scrollTop = 0;
    const result = await importK9sPlugins(path.trim());
    skipped = result.skipped;
    await userActionFiles.refresh();
    return `Imported ${count(result.imported.length, 'action')}${skipped.length ? `, and left out ${skipped.length}:` : ''}`;
  }

  async function choose() {
    path = (await pickPath('file')) ?? path;
  }
</script>

<section class="stack" aria-label="Your actions">
  <p class="prose muted">
    An action runs a command for the selected object, in a terminal. Each <code>.yaml</code> file in
    <code>{folder}</code> can add some.
  </p>
  <form class="bar" onsubmit={(event) => (event.preventDefault(), importing.run(importPlugins))}>
    <label class="grow">k9s plugins<input class="grow" spellcheck="false" bind:value={path} /></label>
    <button type="button" onclick={() => choose().catch(notices.showError)}>Choose…</button>
    <button disabled={importing.busy || !path.trim()}>Import</button>
  </form>
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (it scrolls by the keys) -->
  <div bind:this={list} class="list stack" tabindex="0">
    <Outcome action={importing} />
    {#each skipped as reason, index (index)}<p class="prose warning">{reason}</p>{/each}
    {#each errors as error, index (index)}<p class="prose bad">{error}</p>{/each}
    <ul>
      {#each actions as action (action.name)}
        {const conflict = $derived(keyConflict(action, BUILT_IN_ACTIONS))}
        <li class="bar">
          <span class="clip" title={action.command.join(' ')}>{action.name}</span>
          <span class="grow clip muted">{action.kinds.join(', ') || 'every kind'}</span>
          {#if action.key && conflict}
            <span class="warning">{formatChord(action.key)} is taken by {conflict}</span>
          {:else if action.key}<kbd>{formatChord(action.key)}</kbd>{/if}
        </li>
      {:else}
        <li class="bar muted">You have no actions yet.</li>
      {/each}
    </ul>
  </div>
</section>

<style>
  section,
  .list {
    flex: 1;
    min-height: 0;
  }
  label {
    white-space: nowrap;
  }
  .list {
    overflow: auto;
  }
  li {
    min-height: 28px;
    border-top: 1px solid var(--line);
  }
</style>
