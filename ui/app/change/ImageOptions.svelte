<script lang="ts">
  import { untrack } from 'svelte';
  import { field, list, text, watchObject } from 'tauri-plugin-kubetend-api/svelte';
  import type { Options } from './options.js';

  let { resource, row, onchange }: Options = $props();
  const { watch, last } = watchObject(
    'change',
    untrack(() => resource),
    () => row,
  );
  const containers = $derived.by(() => {
    const spec = field(last(), 'spec', 'jobTemplate', 'spec') ?? field(last(), 'spec');
    const pod = field(spec, 'template', 'spec') ?? spec;
    return [...list(pod, 'containers'), ...list(pod, 'initContainers')].map(
      (it) => [text(it, 'name'), text(it, 'image')] as const,
    );
  });
  /** Only what was typed in is sent, so with several rows the other containers keep their own images. */
  let typed = $state<Record<string, string>>({});
  const images = $derived(Object.entries(typed).filter(([, image]) => image.trim()));

  $effect(() => onchange(images.length ? { images: Object.fromEntries(images) } : undefined));

  /** The tag is what usually changes. */
  function selectTag(input: HTMLInputElement) {
    input.focus();
    input.setSelectionRange(input.value.search(/(?<=:)[^:/]*$|$/), input.value.length);
  }
</script>

<div class="fields">
  {#each containers as [name, image], index (name)}
    <label for="image-{index}" class="clip" title={name}>{name}</label>
    <input
      id="image-{index}"
      aria-label="Image of {name}"
      spellcheck="false"
      bind:value={
        () => (Object.hasOwn(typed, name) ? typed[name] : image), (text) => (typed = { ...typed, [name]: text ?? '' })
      }
      {@attach (input) => void (index || queueMicrotask(() => selectTag(input)))}
    />
  {:else}
    <p class="muted">
      {watch.status.error?.message ??
        (watch.status.state === 'live' ? 'This object was deleted.' : 'Loading containers…')}
    </p>
  {/each}
</div>

<style>
  .fields {
    display: grid;
    grid-template-columns: fit-content(30%) 1fr;
    gap: var(--s2) var(--s3);
    align-items: center;
  }
  label {
    display: block;
  }
  p {
    grid-column: 1 / -1;
  }
</style>
