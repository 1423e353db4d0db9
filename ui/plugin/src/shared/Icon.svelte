<script lang="ts" module>
  const PATHS = {
    back: 'M10 3 5 8l5 5',
    forward: 'm6 3 5 5-5 5',
    down: 'm4 6 4 4 4-4',
    up: 'm4 10 4-4 4 4',
    close: 'm4 4 8 8M12 4l-8 8',
    star: 'm8 2 1.8 3.9 4.2.5-3.1 2.9.8 4.2L8 11.4l-3.7 2.1.8-4.2L2 6.4l4.2-.5z',
  };
</script>

<script lang="ts">
  let { name }: { name: keyof typeof PATHS } = $props();
</script>

<svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d={PATHS[name]} /></svg>
