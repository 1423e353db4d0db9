<script lang="ts">
  import type { LogLine } from '../api/index.js';
  import Spans from '../shared/Spans.svelte';
  import type { Columns } from './columns.svelte.js';
  import { shortTime, spansOf } from './text.js';

  interface Props {
    line: LogLine;
    /** Names the line's context, pod or container, if the log merges several containers. */
    prefix: string;
    words: string[];
    timestamps: boolean;
    wraps: boolean;
    asFields: boolean;
    /** If set, a JSON line shows only the chosen fields, each in its column. */
    columns?: Columns;
  }

  /** The golden angle in degrees, which gives consecutive containers very different hues. */
  const HUE_STEP = 137.5;
  let { line, prefix, words, timestamps, wraps, asFields, columns }: Props = $props();
  const cells = $derived(
    line.fields && columns?.shown.map((name) => ({ name, value: line.fields?.find(([it]) => it === name)?.[1] })),
  );
</script>

<div class={['line', line.level && `level-${line.level}`, { note: line.isNote, near: line.isContext }]}>
  {#if timestamps}<span class="muted">{`${shortTime(line.at, Date.now())} `}</span>{/if}{#if prefix}<span
      class={['prefix', { aligned: cells?.length }]}
      title="{line.pod}/{line.container}"
      style:--hue={200 + line.origin * HUE_STEP}
    >
      {`${prefix} `}
    </span>{/if}{#if cells?.length}{#each cells as { name, value } (name)}<button
        class="cell"
        style:width={columns?.widthOf(name)}
        title="{name}: {value ?? 'none'}"
        disabled={value === undefined}
        onclick={() => columns?.filterBy(name, value ?? '')}
      >
        {value?.replaceAll('\n', ' ↵ ') ?? '–'}
      </button>{/each}{:else}<Spans
      spans={line.isNote ? [{ text: `— ${line.text} —` }] : spansOf(line, asFields)}
      {words}
      {wraps}
    />{/if}
</div>

<style>
  .cell,
  .aligned {
    display: inline-block;
    margin-right: 2ch;
    overflow: hidden;
    text-overflow: ellipsis;
    vertical-align: top;
    white-space: pre;
  }
  .aligned {
    width: 26ch;
  }
  .cell {
    height: auto;
    min-height: 0;
    padding: 0;
    border: 0;
    border-radius: 0;
    background: none;
    color: inherit;
    font: inherit;
    text-align: left;
  }
  .prefix {
    color: color-mix(in srgb, hsl(var(--hue) 90% 45%) 42%, var(--text));
  }
  .level-error {
    color: var(--bad);
  }
  .level-warning {
    color: var(--warning);
  }
  .level-debug,
  .note {
    color: var(--muted);
  }
  .note {
    background: var(--hover);
    font-style: italic;
  }
  .near {
    color: var(--muted);
  }
</style>
