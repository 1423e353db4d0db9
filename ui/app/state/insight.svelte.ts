import * as api from 'tauri-plugin-kubetend-api';
import { messageOf } from 'tauri-plugin-kubetend-api/parts/shared/format.js';
import { notices } from './notices.svelte.js';

type AnswerTo<About> = Extract<api.Answer, { about: About }>;

/** How an answer is doing, whatever it is about. */
export type Standing = Pick<Insight<never>, 'failure' | 'sources' | 'isLoading' | 'resume'>;

/** A live answer that lasts as long as the component that makes it, and follows its question. */
export class Insight<About extends api.Answer['about']> {
  frame = $state.raw<api.InsightFrame>();
  /** Why there is no answer. */
  failure = $state('');
  readonly answer = $derived(this.frame?.answer as AnswerTo<About> | undefined);
  /** The answer, or nothing until there is one. */
  readonly parts: Partial<AnswerTo<About>> = $derived(this.answer ?? {});
  readonly sources = $derived(this.frame?.sources ?? []);
  readonly isLoading = $derived(this.frame?.isLoading ?? !this.failure);
  /** Whether what it has not found is not there. */
  readonly isWhole = $derived(
    !!this.frame &&
      !this.isLoading &&
      this.sources.every(({ status }) => status.state === 'live' || status.error?.code === 'unknownResource'),
  );
  #opening: Promise<api.Insight | undefined> = Promise.resolve(undefined);

  /** While `question` gives null, nothing is watched. */
  constructor(question: () => api.Question | null) {
    const wanted = $derived(JSON.stringify(question()));
    $effect(() => {
      const asked = JSON.parse(wanted) as api.Question | null;
      [this.frame, this.failure, this.#opening] = [undefined, '', Promise.resolve(undefined)];
      if (!asked) return;
      let isCurrent = true;
      const onError = (error: unknown) =>
        void (isCurrent && ([this.frame, this.failure] = [undefined, messageOf(error)]));
      const take = (frame: api.InsightFrame) => isCurrent && (this.frame = frame);
      const opening = api.openInsight(asked, take, { name: asked.about, keepStopped: true, onError }).catch(onError);
      this.#opening = opening;
      return () => {
        isCurrent = false;
        void opening.then((insight) => insight?.close());
      };
    });
  }

  resume = (context: string) => void this.#opening.then((insight) => insight?.resume(context)).catch(notices.fail);
}
