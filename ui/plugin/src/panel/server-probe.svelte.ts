import * as api from '../api/index.js';

/** The backend runs this many probes at once. More would queue there, where `stop` cannot cancel them. */
const CONCURRENCY = 16;

/** Probes the servers of some contexts once, to find those that do not answer. */
export class ServerProbe {
  /** The contexts whose servers did not answer, in the order in which their probes ended. */
  unreachable = $state.raw<api.Defunct[]>([]);
  answered = $state(0);
  /** How many probes failed because of a local error. */
  failed = $state(0);
  running = $state(true);
  readonly total: number;

  constructor(contexts: string[]) {
    this.total = contexts.length;
    const queue = contexts.values();
    const worker = async () => {
      for (const context of queue) if (this.running) await this.#probe(context);
    };
    void Promise.all(Array.from({ length: CONCURRENCY }, worker)).then(this.stop);
  }

  get done(): number {
    return this.answered + this.unreachable.length + this.failed;
  }

  /** Starts no more probes, and ignores the results of those that are in flight. */
  stop = () => (this.running = false);

  async #probe(context: string): Promise<void> {
    const result = await api.probeContext(context).catch(() => undefined);
    if (!this.running) return;
    if (result) this.unreachable = [...this.unreachable, result];
    else if (result === null) this.answered++;
    else this.failed++;
  }
}
