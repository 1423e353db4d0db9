<!-- One key of the form, with its value. -->
<script lang="ts">
  import { Action, count, Icon, Outcome } from 'tauri-plugin-kubetend-api/svelte';
  import { valueOfFile, withLineBreaksOf, type Entry } from './entries.js';

  const MAX_ROWS = 10;
  let { entry = $bindable(), onremove }: { entry: Entry; onremove: () => void } = $props();
  const loading = new Action();
  let picker: HTMLInputElement;
  const text = $derived(entry.value && 'text' in entry.value ? entry.value.text : '');

  function setText(typed: string) {
    // Emptying the field of a hidden value keeps that value.
    entry.value = !typed && entry.stored?.value === null ? null : withLineBreaksOf(entry.stored?.value, typed);
  }

  async function load() {
    const file = picker.files?.[0];
    if (!file) return;
    entry.value = await valueOfFile(file).finally(() => (picker.value = ''));
    entry.key ||= file.name;
  }
</script>

<li class="stack">
  <div class="bar">
    <!-- A hidden value cannot move to another key, because the page does not have it. -->
    <input
      class="grow"
      aria-label="Key"
      placeholder="Key"
      spellcheck="false"
      disabled={entry.stored?.value === null}
      title={entry.stored?.value === null ? 'Reveal the values to rename a key' : undefined}
      bind:value={entry.key}
    />
    <input bind:this={picker} type="file" aria-label="File for {entry.key}" hidden onchange={() => loading.run(load)} />
    <button type="button" class="small" onclick={() => picker.click()}>From a file…</button>
    <button type="button" class="quiet small" aria-label="Remove {entry.key}" onclick={onremove}>
      <Icon name="close" />
    </button>
  </div>
  {#if entry.value && 'base64' in entry.value}
    <p class="muted">
      A file of {count(atob(entry.value.base64).length, 'byte')}.
      <button type="button" class="link" onclick={() => (entry.value = { text: '' })}>Replace with text</button>
    </p>
  {:else}
    <textarea
      aria-label="Value of {entry.key}"
      placeholder={entry.value ? 'Value' : 'Hidden. Type to replace it.'}
      spellcheck="false"
      rows={Math.min(MAX_ROWS, text.split('\n').length)}
      value={text}
      oninput={(event) => setText(event.currentTarget.value)}></textarea>
  {/if}
  <Outcome action={loading} />
</li>

<style>
  li {
    gap: var(--s1);
    padding-bottom: var(--s3);
  }
  input {
    font-weight: 600;
  }
  textarea {
    width: 100%;
    height: auto;
    font-family: var(--mono);
    resize: vertical;
  }
</style>
