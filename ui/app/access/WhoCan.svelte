<!-- The subjects that may make a request. -->
<script lang="ts">
  import type { Subject, WhoCan } from 'tauri-plugin-kubetend-api';
  import SourceWarnings from '../insight/SourceWarnings.svelte';
  import { LiveInsight } from '../state/insight.svelte.js';
  import RbacLink from './RbacLink.svelte';

  const VERBS = ['get', 'list', 'watch', 'create', 'update', 'patch', 'delete', 'deletecollection', 'impersonate'];
  let { question = $bindable(), onsubject }: { question: WhoCan; onsubject: (subject: Subject) => void } = $props();
  let typed = $state({ ...question });
  // Such a request has no name in its path, so a rule with `resourceNames` does not allow it.
  const isNameless = $derived(
    ['create', 'deletecollection'].includes(question.verb) && !question.resource.includes('/'),
  );
  const insight = new LiveInsight<'whoCan'>(() => ({
    about: 'whoCan',
    ...question,
    name: isNameless ? null : question.name,
  }));
  const { subjects = [], isUnknownResource } = $derived(insight.partialAnswer);

  function ask(event: Event) {
    event.preventDefault();
    const { context, verb, resource, namespace, name } = typed;
    question = {
      context,
      verb: verb.trim(),
      resource: resource.trim(),
      namespace: namespace?.trim(),
      name: name?.trim(),
    };
  }
</script>

<form class="bar" onsubmit={ask} onchange={ask}>
  <select aria-label="Verb" bind:value={typed.verb}>
    {#each new Set([...VERBS, question.verb]) as verb (verb)}<option>{verb}</option>{/each}
  </select>
  <input class="grow" aria-label="Resource" placeholder="pods/exec" spellcheck="false" bind:value={typed.resource} />
  <input
    class="grow"
    aria-label="Namespace"
    placeholder="All namespaces"
    spellcheck="false"
    bind:value={typed.namespace}
  />
  <input
    class="grow"
    aria-label="Name"
    disabled={isNameless}
    placeholder="All names"
    spellcheck="false"
    bind:value={typed.name}
  />
  <button>Ask</button>
</form>
<SourceWarnings {insight} />
{#if isUnknownResource}<p class="prose warning">
    {question.resource} is not a kind that this cluster lists. Rules are matched against that exact text.
  </p>{/if}
<ul aria-label="Subjects">
  {#each subjects as { binding, role, ...subject }, index (index)}
    <li>
      <span class="prose">
        <span class="muted">{subject.kind}</span>
        <button type="button" class="link" title="What can it do?" onclick={() => onsubject(subject)}>
          {[subject.namespace, subject.name].filter(Boolean).join('/')}
        </button>
      </span>
      <RbacLink target={binding} />
      <RbacLink target={role} />
    </li>
  {/each}
</ul>
{#if insight.isLoading}<p role="status">Loading…</p>
{:else if !insight.isComplete}<p class="warning" role="status">
    Not all roles and bindings could be read, so this answer is incomplete.
  </p>
{:else if !subjects.length}<p role="status">No binding allows this.</p>{/if}

<style>
  input {
    min-width: 0;
  }
  li {
    display: grid;
    grid-template-columns: repeat(3, minmax(0, 1fr));
    gap: var(--s3);
    padding: var(--s1) 0;
    border-bottom: 1px solid var(--line);
  }
  .link {
    display: inline;
    text-align: left;
    white-space: normal;
  }
</style>
