<!-- The lines of one log in a range of time, from which the user picks some. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import * as api from 'tauri-plugin-kubetend-api';
  import { number, timeOfDay, titleOf, type TimeRange } from 'tauri-plugin-kubetend-api/svelte';
  import { notices } from '../state/notices.svelte.js';
  import type { ChosenLine } from './items.js';

  const MAX_LINES = 100;
  interface Props {
    sources: api.LogSource[];
    range: TimeRange;
    isChosen: (line: ChosenLine) => boolean;
    ontoggle: (line: ChosenLine) => void;
  }

  let { sources, range, isChosen, ontoggle }: Props = $props();
  let filter = $state('');
  let frame = $state.raw<api.LogFrame>();
  const query = $derived({ filter, ...range, limit: MAX_LINES });
  const opening = untrack(() =>
    api.openLogs({ sources, query }, (next) => (frame = next), { keepStopped: true }).catch(notices.showError),
  );
  const lines = $derived(
    (frame?.lines ?? [])
      .filter(({ isNote }) => !isNote)
      .slice(-MAX_LINES)
      .map(withPlace),
  );

  function withPlace(line: api.LogLine): ChosenLine {
    const { context = '', namespace } = { ...sources[line.source] };
    const container = frame?.containers.find(({ source, pod }) => source === line.source && pod === line.pod);
    return { ...line, context, namespace: container?.namespace ?? namespace ?? '' };
  }

  $effect(() => {
    const current = query;
    void opening.then((logs) => logs?.query(current));
  });
  $effect(() => () => void opening.then((logs) => logs?.close()));
</script>

<section class="stack" aria-label="Lines of {titleOf(sources)}">
  <div class="bar">
    <strong class="clip">{titleOf(sources)}</strong>
    <input class="grow" type="search" aria-label="Search the log" placeholder="Search" bind:value={filter} />
    <span class="muted">The last {lines.length} of {number(frame?.total ?? 0)}</span>
  </div>
  <div class="lines">
    {#each lines as line (line.id)}
      <label>
        <input type="checkbox" checked={isChosen(line)} onchange={() => ontoggle(line)} />
        <code class="clip"><span class="muted">{timeOfDay(line.at)}</span> {line.text}</code>
      </label>
    {/each}
  </div>
</section>

<style>
  .lines {
    max-height: 22vh;
    overflow: auto;
  }
  label {
    display: flex;
  }
</style>
