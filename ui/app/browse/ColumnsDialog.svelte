<script lang="ts">
  import { tick } from 'svelte';
  import { Dialog, Icon } from 'tauri-plugin-kubetend-api/svelte';
  import { MIN_COLUMN_WIDTH, movedTo, type Column, type KubetendTable } from 'tauri-plugin-kubetend-api/table';
  import CustomColumnForm from './CustomColumnForm.svelte';
  import {
    changeColumn,
    changeLayout,
    layoutOf,
    MAX_LABEL_COLUMNS,
    defaultLayout,
    setCustomColumn,
    setLabelColumn,
  } from '../state/layouts.js';

  const LABEL_KEY = /^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?\/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$/;
  interface Props {
    table: KubetendTable;
    resource: string;
    title: string;
    onclose: () => void;
  }

  let { table, resource, title, onclose }: Props = $props();
  const { labels } = $derived(layoutOf(resource));
  let labelInput = $state('');
  let labelError = $state('');

  async function move({ currentTarget }: Event, { id }: Column, target?: Column) {
    const order = target && movedTo(table.columns, id, target.id);
    if (order) changeLayout(resource, () => ({ order }));
    // An element loses the focus when it is moved in the DOM.
    await tick();
    if (currentTarget instanceof HTMLElement) currentTarget.focus();
  }

  function addLabel(event: SubmitEvent) {
    event.preventDefault();
    const key = labelInput.trim();
    if (!LABEL_KEY.test(key)) {
      labelError = `"${key}" is not a valid label key. Use one such as app or app.kubernetes.io/version.`;
    } else if (labels.length >= MAX_LABEL_COLUMNS) {
      labelError = `A table can show ${MAX_LABEL_COLUMNS} labels at most.`;
    } else {
      setLabelColumn(resource, key, true);
      labelError = '';
      labelInput = '';
    }
  }

  let list: HTMLElement;
  let columnCount = Infinity;
  // A new column comes last, which may be out of view.
  $effect(() => {
    if (table.columns.length > columnCount) list.lastElementChild?.scrollIntoView({ block: 'nearest' });
    columnCount = table.columns.length;
  });
</script>

<Dialog label="Columns" wide {onclose}>
  <div class="stack">
    <h2 class="clip">Columns of {title}</h2>
    <ul bind:this={list}>
      {#each table.columns as column, index (column.id)}
        {const isLabel = $derived(column.id.startsWith('@label:'))}
        {const spec = $derived(/^@custom:(.*)/s.exec(column.id)?.[1])}
        <li class="bar">
          <label class="grow">
            <input
              type="checkbox"
              checked={column.shown}
              disabled={column.isName || !!spec}
              onchange={() => changeColumn(resource, column.id, { shown: !column.shown })}
            />
            <span class="clip">{column.title}</span>
            {#if spec}<code class="clip muted" title={spec}>{spec.slice(spec.indexOf(':') + 1)}</code>{/if}
            {#if isLabel || column.wide}<span class="tag muted">{isLabel ? 'label' : 'wide'}</span>{/if}
          </label>
          {#if isLabel || spec}
            <button
              class="link"
              aria-label="Remove {column.title}"
              onclick={() =>
                spec ? setCustomColumn(resource, spec, false) : setLabelColumn(resource, column.title, false)}
            >
              Remove
            </button>
          {/if}
          <input
            type="number"
            aria-label="Width of {column.title}, in pixels"
            placeholder="Fit"
            min={MIN_COLUMN_WIDTH}
            value={column.width}
            onchange={({ currentTarget: { valueAsNumber: width } }) =>
              changeColumn(resource, column.id, { width: width > 0 ? Math.min(width, 4000) : undefined })}
          />
          <button
            class="quiet small"
            aria-label="Move {column.title} left"
            onclick={(event) => move(event, column, table.columns[index - 1])}
          >
            <Icon name="up" />
          </button>
          <button
            class="quiet small"
            aria-label="Move {column.title} right"
            onclick={(event) => move(event, column, table.columns[index + 1])}
          >
            <Icon name="down" />
          </button>
        </li>
      {/each}
    </ul>
    <form class="bar" onsubmit={addLabel}>
      <input
        class="grow"
        aria-label="Label key"
        placeholder="Label key, such as app.kubernetes.io/version"
        spellcheck="false"
        bind:value={labelInput}
      />
      <button disabled={!labelInput.trim()}>Add label column</button>
    </form>
    {#if labelError}<p class="prose bad" role="alert">{labelError}</p>{/if}
    <CustomColumnForm {resource} />
    <div class="bar">
      <button onclick={() => changeLayout(resource, () => defaultLayout(resource))}>Reset</button>
      <span class="grow"></span>
      <button class="primary" onclick={onclose}>Done</button>
    </div>
  </div>
</Dialog>

<style>
  ul {
    max-height: calc(80vh - 220px);
    overflow: auto;
  }
  li {
    gap: var(--s1);
    height: 28px;
    padding-left: 2px;
  }
  input[type='number'] {
    width: 64px;
    height: 22px;
    margin-left: var(--s2);
  }
</style>
