<!-- Why the text was refused: each place with its line, and each conflict with a choice. -->
<script lang="ts">
  import type { Failure, Side } from 'tauri-plugin-kubetend-api';
  import { capitalised } from '../lib/format.js';

  interface Props {
    error: Failure;
    /** What became of the objects, if the error is that of a commit. */
    outcome?: string;
    settled: Record<string, Side>;
    onsettle: (field: string, side: Side) => void;
    onforce: () => void;
    ongo: (line: number) => void;
  }

  let { error, outcome, settled, onsettle, onforce, ongo }: Props = $props();
  const remarks = $derived(error.remarks ?? []);
  const isOwned = $derived(error.code === 'fieldOwned');
  const isClash = $derived(remarks.some(({ theirs }) => theirs !== null));
  const headline = $derived.by(() => {
    if (outcome) return outcome;
    if (isOwned) return 'Another manager owns these fields';
    return remarks.length && !isClash ? 'The manifest was rejected' : capitalised(error.message);
  });
  const SIDES = [
    ['theirs', 'Take theirs'],
    ['yours', 'Keep yours'],
  ] as const;
</script>

<div class={['refusal stack', isOwned || isClash ? 'warning' : 'bad']} role="alert">
  <div class="bar">
    <strong class="grow prose">{headline}</strong>
    {#if isOwned}<button class="small" onclick={onforce}>Preview with force…</button>{/if}
  </div>
  {#each remarks as remark, index (index)}
    {const { field, line, message, theirs } = $derived(remark)}
    <div class="remark">
      {#if line}<button class="link" onclick={() => ongo(line)}>Line {line}</button>{/if}
      <div class="grow stack">
        <p class="prose">
          <code>{message.includes(field) ? '' : field.replace(/^\./, '')}</code>{theirs === null ? ` ${message}` : ''}
        </p>
        {#if theirs !== null}
          <div class="sides">
            {#each SIDES as [side, label] (side)}
              <button
                class="small"
                aria-label="{label}: {field}"
                aria-pressed={settled[field] === side}
                onclick={() => onsettle(field, side)}
              >
                {label}
              </button>
              <pre class={['prose', { muted: !remark[side] }]}>{remark[side]?.slice(0, 2000) || 'removed'}</pre>
            {/each}
          </div>
        {/if}
      </div>
    </div>
  {/each}
</div>

<style>
  .refusal {
    flex: none;
    gap: var(--s1);
    max-height: 40%;
    padding: var(--s2) var(--s4);
    overflow: auto;
    border-bottom: 1px solid var(--line);
    background: color-mix(in srgb, currentColor 9%, var(--bg));
  }
  strong {
    font-weight: 600;
  }
  .remark,
  button.small {
    color: var(--text);
  }
  .remark {
    display: flex;
    gap: var(--s3);
    align-items: baseline;
  }
  .remark .stack {
    gap: var(--s1);
  }
  .sides {
    display: grid;
    grid-template-columns: max-content minmax(0, 1fr);
    gap: var(--s1) var(--s2);
    align-items: baseline;
  }
</style>
