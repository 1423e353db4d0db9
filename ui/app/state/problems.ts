/**
 * The backend reports a problem with the journal in the same list as kubeconfig problems. The window shows them
 * separately.
 */

import type { Problem } from 'tauri-plugin-kubetend-api';
import { live } from 'tauri-plugin-kubetend-api/svelte';

const isJournalProblem = ({ source }: Problem) => /[/\\]journal\.sqlite$/.test(source);

export const journalProblem = () => live.list.problems.find(isJournalProblem);
export const kubeconfigProblems = () => live.list.problems.filter((problem) => !isJournalProblem(problem));
