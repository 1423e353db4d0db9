<script lang="ts">
  import type { LogLine } from '../api/index.js';
  import Spans from '../shared/Spans.svelte';
  import { shortTime, spansOf } from './text.js';

  interface Props {
    line: LogLine;
    /** Names the line's context, pod or container, if the log merges several containers. */
    prefix: string;
    words: string[];
    timestamps: boolean;
    wraps: boolean;
    asFields: boolean;
  }

  /** The golden angle in degrees, which gives consecutive containers very different hues. */
  const HUE_STEP = 137.5;
  let { line, prefix, words, timestamps, wraps, asFields }: Props = $props();
</script>

<div class={['line', line.level && `level-${line.level}`, { note: line.isNote, near: line.isContext }]}>
  {#if timestamps}<span class="muted">{`${shortTime(line.at, Date.now())} `}</span>{/if}{#if prefix}<span
      class="prefix"
      title="{line.pod}/{line.container}"
      style:--hue={200 + line.origin * HUE_STEP}
    >
      {`${prefix} `}
    </span>{/if}<Spans spans={line.isNote ? [{ text: `— ${line.text} —` }] : spansOf(line, asFields)} {words} {wraps} />
</div>

<style>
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
