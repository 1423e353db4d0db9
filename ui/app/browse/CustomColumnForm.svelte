<!-- Adds a column from any field, in the form of kubectl's custom-columns. -->
<script lang="ts">
  import { openView } from 'tauri-plugin-kubetend-api';
  import { capitalised, messageOf } from '../lib/format.js';
  import { layoutOf, setCustomColumn } from '../state/layouts.js';

  let { resource }: { resource: string } = $props();
  let input = $state('');
  let error = $state('');

  /** Has the backend parse the columns, in a view without sources. */
  const check = (customColumns: string[]) =>
    new Promise<void>((resolve, reject) => {
      const opening = openView({ resource, sources: [], query: { customColumns } }, ({ queryError }) => {
        void opening.then((view) => view.close());
        if (queryError) reject(queryError);
        else resolve();
      });
      opening.catch(reject);
    });

  /** A path without a heading is named after its last field. */
  function withHeading(spec: string): string {
    if (/^[^.[{$][^[]*:/.test(spec)) return spec;
    return `${
      spec
        .replace(/\[.*?\]/g, '')
        .match(/[\w-]+/g)
        ?.at(-1) ?? 'Field'
    }:${spec}`;
  }

  async function onsubmit(event: SubmitEvent) {
    event.preventDefault();
    // As in kubectl, commas separate columns.
    const specs = input
      .split(/,(?![^[]*\])/)
      .map((spec) => spec.trim())
      .filter(Boolean)
      .map(withHeading);
    try {
      await check([...new Set([...layoutOf(resource).customColumns, ...specs])]);
      specs.forEach((spec) => setCustomColumn(resource, spec, true));
      input = '';
      error = '';
    } catch (failure) {
      error = capitalised(messageOf(failure));
    }
  }
</script>

<form class="bar" {onsubmit}>
  <input
    class="grow"
    aria-label="Custom column"
    placeholder="Any field, such as IMAGE:.spec.containers[*].image"
    spellcheck="false"
    bind:value={input}
  />
  <button disabled={!input.trim()}>Add custom column</button>
</form>
{#if error}<p class="prose bad" role="alert">{error}</p>{/if}
