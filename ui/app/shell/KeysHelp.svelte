<script lang="ts">
  import { Dialog } from 'tauri-plugin-kubetend-api/svelte';
  import { actionGroups } from '../actions/index.js';
  import { shortcutLabel } from '../actions/keys.js';
  import { shell } from '../state/shell.svelte.js';

  let { onclose }: { onclose: () => void } = $props();
  /** The keys that are not in the table of actions. */
  const MOVEMENT_KEYS = [
    { name: 'Move in a list; also j, k', keys: ['↑ ↓'] },
    { name: 'Select a range', keys: ['Shift+↑ ↓'] },
    { name: 'Go into the pane', keys: ['Tab'] },
    { name: 'The menu', keys: ['F10'] },
    { name: "The row's menu", keys: ['Shift+F10'] },
  ];
</script>

<div class="help">
  <Dialog label="Keys" {onclose}>
    <div class="stack">
      <div class="bar">
        <h2 class="grow">Keys</h2>
        <span class="muted">Kubetend {shell.version}</span><button onclick={() => (shell.dialog = 'settings')}>
          Change keys…
        </button><button onclick={onclose}>Close</button>
      </div>
      <div class="groups">
        {#each Object.entries({ Moving: MOVEMENT_KEYS, ...actionGroups() }) as [group, actions] (group)}
          <section>
            <h3>{group}</h3>
            <dl>
              {#each actions.filter(({ keys }) => keys[0]) as { name, keys } (name)}
                <div class="bar">
                  <dt class="grow">{name}</dt>
                  <dd><kbd>{shortcutLabel(keys[0] ?? '')}</kbd></dd>
                </div>
              {/each}
            </dl>
          </section>
        {/each}
      </div>
    </div>
  </Dialog>
</div>

<style>
  .help :global(dialog) {
    width: min(1040px, 94vw);
    max-height: 92vh;
    margin-top: 4vh;
  }
  .groups {
    columns: 250px;
    column-gap: var(--s5);
  }
  section {
    padding-bottom: var(--s3);
    break-inside: avoid;
  }
  dl > div {
    min-height: 22px;
  }
</style>
