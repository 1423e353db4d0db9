<!-- How long ago a time was, or how far ahead it is. Its tooltip has the exact time. -->
<script lang="ts">
  import { age, now, timestamp } from 'tauri-plugin-kubetend-api/svelte';

  /** A time that is less than this ahead comes from a clock that differs. */
  const CLOCK_SKEW_MS = 60_000;
  let { at }: { at: number } = $props();
</script>

<time title={timestamp(at)}>{at > now() + CLOCK_SKEW_MS ? `in ${age(at - now())}` : `${age(now() - at)} ago`}</time>

<style>
  time {
    white-space: nowrap;
  }
</style>
