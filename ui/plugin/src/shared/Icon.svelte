<script lang="ts" module>
  const PATHS = {
    back: 'M10 3 5 8l5 5',
    forward: 'm6 3 5 5-5 5',
    down: 'm4 6 4 4 4-4',
    up: 'm4 10 4-4 4 4',
    close: 'm4 4 8 8M12 4l-8 8',
    tick: 'm3.5 8.5 3 3 6-7',
    add: 'M8 3v10M3 8h10',
    menu: 'M3 4h10M3 8h10M3 12h10',
    lines: 'M3 4h7M3 8h10M3 12h5',
    prompt: 'm3 4 4 4-4 4M9 12h4',
    folder: 'M2.5 3.5h4L8 5.5h5.5v7h-11z',
    file: 'M4 2.5h5l3 3v8H4zM9 2.5v3h3',
    grow: 'M9.5 3H13v3.5M13 3 9 7M6.5 13H3V9.5M3 13l4-4',
    shrink: 'M12.5 7H9V3.5M9 7l4-4M3.5 9H7v3.5M7 9l-4 4',
    locked: 'M3.5 7.5h9v6h-9zM5.5 7.5V5a2.5 2.5 0 0 1 5 0v2.5',
    unlocked: 'M3.5 7.5h9v6h-9zM5.5 7.5V4.5a2.5 2.5 0 0 1 4.9-.7',
    pen: 'm3 13 .7-3.2 7-7 2.5 2.5-7 7z',
    dock: 'M2.5 3h11v10h-11zM2.5 9.5h11',
    star: 'm8 2 1.8 3.9 4.2.5-3.1 2.9.8 4.2L8 11.4l-3.7 2.1.8-4.2L2 6.4l4.2-.5z',
  };
</script>

<script lang="ts">
  let { name }: { name: keyof typeof PATHS } = $props();
</script>

<svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d={PATHS[name]} /></svg>
