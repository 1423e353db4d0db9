<!-- Who can make a request, what a subject can do, and the rule that a refused request lacks. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import type { Subject } from 'tauri-plugin-kubetend-api';
  import { ContextName, Dialog, Tabs } from 'tauri-plugin-kubetend-api/svelte';
  import { copyWithNotice } from '../state/notices.svelte.js';
  import type { AccessQuestion } from '../state/shell.svelte.js';
  import { missingRule } from './refusal.js';
  import RolesOf from './RolesOf.svelte';
  import WhoCan from './WhoCan.svelte';

  const WHO_CAN = 'Who can?';
  const WHAT_CAN = 'What can they do?';
  let { initial, onclose }: { initial: AccessQuestion; onclose: () => void } = $props();
  const { subject: initialSubject, refusedUser, ...request } = untrack(() => initial);
  const rule = refusedUser && missingRule(request, refusedUser);
  let question = $state.raw(request);
  let subject = $state.raw<Subject>(initialSubject ?? { kind: 'User', namespace: '', name: refusedUser ?? '' });
  let page = $state(initialSubject ? WHAT_CAN : WHO_CAN);

  function showSubject(chosen: Subject) {
    subject = chosen;
    page = WHAT_CAN;
  }
</script>

<div class="access">
  <Dialog label="Access" {onclose}>
    <div class="stack">
      <div class="bar">
        <h2>Access in</h2>
        <ContextName id={request.context} />
        <span class="grow"></span>
        <button onclick={onclose}>Close</button>
      </div>
      {#if rule}
        <section class="stack" aria-label="The missing rule">
          <div class="bar">
            <p class="grow prose">An administrator can allow <strong>{refusedUser}</strong> this request with:</p>
            <button class="small" onclick={() => copyWithNotice(rule, 'the rule')}>Copy</button>
          </div>
          <pre class="prose">{rule}</pre>
        </section>
      {/if}
      <Tabs label="Question" tabs={[WHO_CAN, WHAT_CAN]} bind:current={page} />
      <p class="prose muted">
        This knows RBAC only. Another authorizer, such as a cloud's IAM, may allow more, and admission may refuse more.
      </p>
      {#if page === WHO_CAN}<WhoCan bind:question onsubject={showSubject} />{:else}<RolesOf
          context={request.context}
          bind:subject
        />{/if}
    </div>
  </Dialog>
</div>

<style>
  .access :global(dialog) {
    width: min(980px, 96vw);
    max-height: 86vh;
    margin-top: 6vh;
  }
  .access :global(.tabs) {
    padding-left: 0;
  }
  pre {
    padding: var(--s2);
    border-radius: var(--radius);
    background: var(--surface);
  }
</style>
