<!-- Draws an app's objects from its entry point down to its pods, each coloured by its health. -->
<script lang="ts">
  import type { Summary, Target } from 'tauri-plugin-kubetend-api';
  import { getWorkspace } from '../state/workspace.svelte.js';

  const LEVELS = ['Ingress or route', 'Service', 'Workload', 'Pods'];
  const POD_LEVEL = 3;
  let { map, target }: { map: Summary['map']; target: Target } = $props();
  const workspace = getWorkspace();
</script>

<section class="stack" aria-label="Traffic">
  <h3>Traffic</h3>
  {#each map as lane, index (index)}
    <ol>
      {#each lane as parts, level (level)}
        {#if parts.length}
          <li>
            <span class="muted">{LEVELS[level]}</span>
            <div class="bar wrap">
              {#each parts as { name, value, tone, link }, partIndex (partIndex)}
                <button
                  class="small {tone}"
                  title="{name}: {value}"
                  aria-label="{name}: {value}"
                  aria-current={link?.resource === target.resource && link.name === target.name}
                  disabled={!link}
                  onclick={(event) => link && workspace.tabFor(event).openLink(link)}
                >
                  <span class="state"></span><span class="clip">
                    {level === POD_LEVEL && link ? name.split('-').at(-1) : name}{tone === 'bad' ? ' !' : ''}
                  </span>
                </button>
              {/each}
            </div>
          </li>
        {/if}
      {/each}
    </ol>
  {/each}
</section>

<style>
  ol + ol {
    padding-top: var(--s2);
    border-top: 1px solid var(--line);
  }
  li {
    position: relative;
    display: grid;
    grid-template-columns: var(--label-width) minmax(0, 1fr);
    gap: var(--s2);
  }
  li + li {
    margin-top: var(--s3);
  }
  li + li::before {
    content: '';
    position: absolute;
    top: calc(-1 * var(--s3));
    left: calc(var(--label-width) + 20px);
    height: var(--s3);
    border-left: 1px solid var(--muted);
  }
  .bar {
    gap: var(--s1);
  }
  button {
    flex: 0 1 auto;
    gap: 0;
    border-color: var(--tone, var(--line));
  }
  button[aria-current='true'] {
    background: color-mix(in srgb, currentColor 12%, transparent);
    font-weight: 600;
  }
  .clip {
    color: var(--text);
  }
</style>
