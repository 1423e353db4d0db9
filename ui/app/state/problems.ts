/** The backend lists the journal's problem among those of the kubeconfig. The window shows them apart. */

import type { Problem } from 'tauri-plugin-kubetend-api';
import { live } from 'tauri-plugin-kubetend-api/parts/shared/live.svelte.js';

const isOfJournal = ({ source }: Problem) => /[/\\]journal\.sqlite$/.test(source);

export const journalProblem = () => live.list.problems.find(isOfJournal);
export const kubeconfigProblems = () => live.list.problems.filter((problem) => !isOfJournal(problem));
