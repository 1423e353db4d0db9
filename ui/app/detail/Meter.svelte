<!-- A bar that shows an amount as a share of its limit, with that share in percent. -->
<script lang="ts">
  interface Props {
    label: string;
    ratio: number;
    /** A second amount, such as a request, as a share of the same limit. */
    marker?: number;
    text?: string;
    tone?: string;
  }

  let { label, ratio, marker, text, tone }: Props = $props();
  const percent = $derived(Math.floor(ratio * 100 + 1e-9));
</script>

<div class="bar">
  <div
    class={['track', tone]}
    role="meter"
    aria-label={label}
    aria-valuenow={Math.min(percent, 100)}
    aria-valuetext="{percent}%"
  >
    <i class="fill" style:width="{Math.min(ratio, 1) * 100}%"></i>
    {#if marker !== undefined && marker < 1}<i class="marker" style:left="{marker * 100}%"></i>{/if}
  </div>
  <span class="percent muted">{percent}%</span>
  {#if text}<span class="amount">{text}</span>{/if}
</div>

<style>
  .track {
    position: relative;
    flex: 1;
    min-width: 40px;
    height: 6px;
    border-radius: 3px;
    background: var(--line);
  }
  i {
    position: absolute;
    inset-block: 0;
  }
  .fill {
    border-radius: inherit;
    background: var(--tone, var(--accent));
  }
  .marker {
    inset-block: -3px;
    width: 2px;
    background: var(--text);
  }
  .percent,
  .amount {
    flex: none;
    min-width: 2.8em;
    text-align: right;
    white-space: nowrap;
  }
  .amount {
    min-width: 5.6em;
  }
</style>
