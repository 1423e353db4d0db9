<!-- The roles of one subject, with their rules. -->
<script lang="ts">
  import type { PolicyRule, Subject } from 'tauri-plugin-kubetend-api';
  import SourceWarnings from '../insight/SourceWarnings.svelte';
  import { LiveInsight } from '../state/insight.svelte.js';
  import RbacLink from './RbacLink.svelte';

  let { context, subject = $bindable() }: { context: string; subject: Subject } = $props();
  let typed = $state({ ...subject });
  const insight = new LiveInsight<'rolesOf'>(() => (subject.name ? { about: 'rolesOf', context, subject } : null));
  const { roles = [] } = $derived(insight.partialAnswer);

  function ask(event: Event) {
    event.preventDefault();
    subject = { kind: typed.kind, namespace: typed.namespace.trim(), name: typed.name.trim() };
  }

  function objectsOf({ resources, nonResourceURLs, apiGroups, resourceNames }: PolicyRule): string {
    const groups = apiGroups.some(Boolean) ? ` (${apiGroups.map((group) => group || 'core').join(', ')})` : '';
    const names = resourceNames.length ? ` named ${resourceNames.join(', ')}` : '';
    return [...resources, ...nonResourceURLs].join(', ') + groups + names;
  }
</script>

<form class="bar" onsubmit={ask} onchange={ask}>
  <select aria-label="Kind of subject" bind:value={typed.kind}>
    <option>User</option><option>Group</option><option>ServiceAccount</option>
  </select>
  {#if typed.kind === 'ServiceAccount'}
    <input
      class="grow"
      aria-label="Namespace"
      placeholder="Namespace"
      spellcheck="false"
      bind:value={typed.namespace}
    />
  {/if}
  <input class="grow" aria-label="Name" placeholder="Name" spellcheck="false" bind:value={typed.name} />
  <button>Ask</button>
</form>
<SourceWarnings {insight} />
{#if subject.kind === 'User' && subject.name}
  <p class="prose muted">The cluster does not store which groups a user is in, so ask for each of those too.</p>
{/if}
<ul aria-label="Roles">
  {#each roles as { binding, role, group, rules }, index (index)}
    <li>
      <p>
        <strong>{binding.namespace ? `In ${binding.namespace}` : 'Everywhere'}:</strong>
        <RbacLink target={role} />, by <RbacLink target={binding} />{group ? `, through the group ${group}` : ''}
      </p>
      {#each rules ?? [] as rule, index (index)}
        <p class="rule prose"><code>{rule.verbs.join(', ')}</code> <span>{objectsOf(rule)}</span></p>
      {:else}
        <p class="rule muted">{rules ? 'It has no rules.' : 'The role does not exist, or cannot be read.'}</p>
      {/each}
    </li>
  {/each}
</ul>
{#if subject.name && !roles.length && insight.isComplete}<p role="status">No binding names this subject.</p>{/if}

<style>
  li {
    padding: var(--s2) 0;
    border-bottom: 1px solid var(--line);
  }
  .rule {
    display: grid;
    grid-template-columns: minmax(0, 1fr) minmax(0, 2fr);
    gap: var(--s3);
    padding-left: var(--s4);
  }
</style>
