<!-- An object's spec, status and other fields as a tree, with their descriptions from the cluster's OpenAPI. -->
<script lang="ts" module>
  import { getSchema, type KubeObject } from 'tauri-plugin-kubetend-api';
  import { live } from 'tauri-plugin-kubetend-api/svelte';
  import { Field } from '../editor/fields.js';

  const SCHEMA_LIFETIME_MS = 60_000;
  /** The next object that is opened is usually of the same kind. */
  let lastSchema: { key: string; readAt: number; field: Promise<Field | undefined> } | undefined;

  /** The tree works without descriptions, so a failure is ignored. */
  function schemaOf(context: string, { apiVersion, kind }: KubeObject) {
    const key = JSON.stringify([context, live.byId.get(context)?.server, apiVersion, kind]);
    if (lastSchema?.key !== key || Date.now() - lastSchema.readAt > SCHEMA_LIFETIME_MS) {
      const field = getSchema(context, apiVersion, kind).then(
        (schema) => new Field(schema),
        () => undefined,
      );
      lastSchema = { key, readAt: Date.now(), field };
    }
    return lastSchema.field;
  }
</script>

<script lang="ts">
  import { onMount } from 'svelte';
  import FieldTree from './FieldTree.svelte';

  interface Props {
    context: string;
    object: KubeObject;
    openLevels: number;
    largeIntegers: string[];
  }

  const SHOWN_ELSEWHERE = ['apiVersion', 'kind', 'metadata'];
  let { context, object, openLevels, largeIntegers }: Props = $props();
  const fields = $derived(Object.fromEntries(Object.entries(object).filter(([key]) => !SHOWN_ELSEWHERE.includes(key))));
  let schema = $state.raw<Field>();
  let showsDescriptions = $state(true);

  onMount(async () => {
    if (live.isPermitted('get_schema') && !live.isStopped(context)) schema = await schemaOf(context, object);
  });
</script>

<div class="fields">
  {#if schema}<label class="muted"><input type="checkbox" bind:checked={showsDescriptions} />Descriptions</label>{/if}
  <FieldTree value={fields} {schema} {openLevels} {showsDescriptions} {largeIntegers} />
</div>

<style>
  .fields {
    position: relative;
  }
  label {
    position: absolute;
    right: 0;
    bottom: calc(100% + var(--s2));
  }
</style>
