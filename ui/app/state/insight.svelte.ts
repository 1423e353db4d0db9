import * as api from 'tauri-plugin-kubetend-api';
import { messageOf } from '../lib/format.js';
import { notices } from './notices.svelte.js';

type AnswerTo<About> = Extract<api.Answer, { about: About }>;

/** The loading and error state of a `LiveInsight`, independent of its question. */
export type InsightStatus = Pick<LiveInsight<never>, 'failure' | 'sources' | 'isLoading' | 'resume'>;

/**
 * Subscribes to the backend's answer to a question, such as a summary or a list of problems. It subscribes again when
 * the question changes, and unsubscribes when the component that created it is destroyed.
 */
export class LiveInsight<About extends api.Answer['about']> {
  frame = $state.raw<api.InsightFrame>();
  /** The error message if the subscription failed, or else empty. */
  failure = $state('');
  readonly answer = $derived(this.frame?.answer as AnswerTo<About> | undefined);
  /** The answer, or an empty object until it arrives, so that a component can destructure it with defaults. */
  readonly partialAnswer: Partial<AnswerTo<About>> = $derived(this.answer ?? {});
  readonly sources = $derived(this.frame?.sources ?? []);
  readonly isLoading = $derived(this.frame?.isLoading ?? !this.failure);
  /** Whether the backend could see every source, so that anything missing from the answer does not exist. */
  readonly isComplete = $derived(
    !!this.frame &&
      !this.isLoading &&
      this.sources.every(({ status }) => status.state === 'live' || status.error?.code === 'unknownResource'),
  );
  #opening: Promise<api.Insight | undefined> = Promise.resolve(undefined);

  /** Nothing is watched while `getQuestion` returns null. */
  constructor(getQuestion: () => api.Question | null) {
    // As JSON, an equal question in a new object does not restart the subscription.
    const questionJson = $derived(JSON.stringify(getQuestion()));
    $effect(() => {
      const question = JSON.parse(questionJson) as api.Question | null;
      this.frame = undefined;
      this.failure = '';
      this.#opening = Promise.resolve(undefined);
      if (!question) return;

      let isCurrent = true;
      const onError = (error: unknown): undefined => {
        if (!isCurrent) return;
        this.frame = undefined;
        this.failure = messageOf(error);
      };
      const onFrame = (frame: api.InsightFrame) => {
        if (isCurrent) this.frame = frame;
      };
      const opening = api
        .openInsight(question, onFrame, { name: question.about, keepStopped: true, onError })
        .catch(onError);
      this.#opening = opening;
      return () => {
        isCurrent = false;
        void opening.then((insight) => insight?.close());
      };
    });
  }

  resume = (context: string) => void this.#opening.then((insight) => insight?.resume(context)).catch(notices.showError);
}
