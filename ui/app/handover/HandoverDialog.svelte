<!-- Exports a range of time as Markdown. The user chooses what goes in, reads the result, and then saves it. -->
<script lang="ts">
  import {
    Action,
    count,
    Dialog,
    live,
    number,
    Outcome,
    timestamp,
    type TimeRange,
  } from 'tauri-plugin-kubetend-api/svelte';
  import SourceWarnings from '../insight/SourceWarnings.svelte';
  import { saveHandover } from '../state/backend.js';
  import { changes } from '../state/changes.svelte.js';
  import { LogPanel } from '../state/dock.svelte.js';
  import { LiveInsight } from '../state/insight.svelte.js';
  import { copyWithNotice } from '../state/notices.svelte.js';
  import { Visit } from '../state/visit.svelte.js';
  import { getWorkspace } from '../state/workspace.svelte.js';
  import RangeFields from '../time/RangeFields.svelte';
  import { changeItems, hideSecrets, logItems, momentItems, problemItems, type ChosenLine } from './items.js';
  import LogLines from './LogLines.svelte';
  import { writeMarkdown, type Section } from './markdown.js';

  let { onclose }: { onclose: () => void } = $props();
  const { tab, dock } = getWorkspace();
  const { contexts } = tab.place;
  const { sources } = new Visit({ ...tab.place, namespaced: true });
  const logs = dock.panels.filter((panel) => panel instanceof LogPanel);
  const action = new Action();
  let range = $state.raw<TimeRange>();
  let includes = $state({ problems: true, changes: true, timeline: true });
  let chosenLines = $state.raw<ChosenLine[]>([]);
  /** What will be saved. It does not change while the user reads it. */
  let markdown = $state('');
  let warnings = $state.raw<string[]>([]);

  // The tab's own answer also has the problems that have ended since it was opened.
  const isWatched = !!tab.problems?.answer;
  const ownProblems = new LiveInsight<'problems'>(() => (isWatched ? null : { about: 'problems', sources }));
  const problems = (isWatched && tab.problems) || ownProblems;
  const timeline = new LiveInsight<'timeline'>(() => (range ? { about: 'timelineBetween', sources, ...range } : null));
  const { moments: allMoments = [], total = 0 } = $derived(timeline.partialAnswer);
  // A field manager's last write says nothing of what was written.
  const moments = $derived(allMoments.filter(({ kind }) => kind !== 'gap' && kind !== 'write'));
  const problemsInRange = $derived(range && problems.answer ? problemItems(problems.answer, range) : []);
  const records = $derived(
    changes.all.filter(
      ({ at, contexts: own }) => range && at >= range.from && at <= range.to && own.some((id) => contexts.includes(id)),
    ),
  );

  const isSameLine = (a: ChosenLine, b: ChosenLine) => a.at === b.at && a.pod === b.pod && a.text === b.text;
  const isChosen = (line: ChosenLine) => chosenLines.some((it) => isSameLine(it, line));
  const toggle = (line: ChosenLine) =>
    (chosenLines = isChosen(line) ? chosenLines.filter((it) => !isSameLine(it, line)) : [...chosenLines, line]);

  async function write() {
    if (!range) return;
    const sections: (Section | false)[] = [
      includes.problems && { title: 'Problems', items: problemsInRange.map((item) => ({ ...item })) },
      includes.changes && { title: 'Changes made with Kubetend', items: await changeItems(records) },
      includes.timeline && { title: 'What changed', items: momentItems(moments, range) },
      chosenLines.length > 0 && { title: 'Log lines', items: logItems(chosenLines, range) },
    ];
    const included = sections.filter((section) => !!section);
    const places = sources.map(
      ({ context, namespace }) => `${live.labelOf(context)} (${namespace ?? 'all namespaces'})`,
    );
    const notes = [
      `From ${timestamp(range.from)} to ${timestamp(range.to)}, in ${places.join(', ')}.`,
      includes.problems && 'A problem that ended before Kubetend watched for it is not listed.',
      includes.changes && 'The changes made with Kubetend are those of all namespaces.',
      includes.timeline && 'For times when Kubetend was not watching, What changed has only what the cluster stores.',
      !(problems.isComplete && timeline.isComplete) && 'Some resources could not be read, so this may be incomplete.',
      includes.timeline &&
        total > allMoments.length &&
        `${count(total - allMoments.length, 'earlier change')} left out.`,
    ];
    warnings = await hideSecrets(included.flatMap(({ items }) => items));
    markdown = writeMarkdown(
      'Handover',
      notes.filter((note) => typeof note === 'string'),
      included,
    );
  }

  const save = async () => `Saved to ${await saveHandover(markdown)}`;
</script>

<div class="handover">
  <Dialog label="Handover" {onclose}>
    <div class="stack">
      <h2>Handover</h2>
      <!-- It stays mounted, so that Back finds the choices as they were. -->
      <div class={['stack', { away: markdown }]}>
        <RangeFields onchange={(edited) => (range = edited)} />
        <SourceWarnings insight={timeline} />
        <label>
          <input type="checkbox" bind:checked={includes.problems} />{count(problemsInRange.length, 'problem')}
        </label>
        <label>
          <input type="checkbox" bind:checked={includes.changes} />{count(records.length, 'change')} made with Kubetend, with
          diffs
        </label>
        <label>
          <input type="checkbox" bind:checked={includes.timeline} />What changed ({number(moments.length)})
        </label>
        {#if range}
          {#each logs as log (log)}
            <LogLines sources={log.sources} {range} {isChosen} ontoggle={toggle} />
          {:else}
            <p class="muted">To add log lines, open their log in the dock first.</p>
          {/each}
        {/if}
      </div>
      {#if markdown}
        {#each warnings as warning (warning)}<p class="prose warning" role="alert">{warning}</p>{/each}
        <!-- svelte-ignore a11y_no_noninteractive_tabindex (it scrolls by keyboard) -->
        <pre class="prose" tabindex="0">{markdown}</pre>
      {/if}
      <Outcome {action} />
      <div class="bar">
        {#if markdown}<button onclick={() => ((markdown = ''), action.clear())}>Back</button>{/if}
        <span class="grow muted">
          {markdown ? 'This is all that the file will hold.' : `${count(chosenLines.length, 'log line')} ticked`}
        </span>
        <button onclick={onclose}>Close</button>
        {#if markdown}
          <button onclick={() => copyWithNotice(markdown, 'the handover')}>Copy</button>
          <button class="primary" disabled={action.busy} onclick={() => action.run(save)}>Save</button>
        {:else}
          <button
            class="primary"
            disabled={!range || action.busy || problems.isLoading || timeline.isLoading}
            onclick={() => action.run(write)}
          >
            Review…
          </button>
        {/if}
      </div>
    </div>
  </Dialog>
</div>

<style>
  .handover :global(dialog) {
    width: min(900px, 94vw);
    max-height: 88vh;
    margin-top: 6vh;
  }
  .away {
    display: none;
  }
  pre {
    max-height: 60vh;
    padding: var(--s2);
    overflow: auto;
    border-radius: var(--radius);
    background: var(--surface);
  }
</style>
