/**
 * Asking the server from a component. A new question cancels the last; the old answer stays on show
 * meanwhile. While the trace grows the question is repeated, at a pace that follows its cost.
 */
import { effect } from '@preact/signals';
import { useEffect, useState } from 'preact/hooks';
import type { GetRoutes } from '../api/routes';
import { encodeQuery, Job, type QueryOf, type ReplyOf } from '../net/client';
import { generation, revision } from '../state/trace';

const REFRESH_MS = 500;

export interface Asked<Data> {
  data: Data | undefined;
  /** Whether `data` answers the present question. */
  current: boolean;
  failure: string | null;
  /** The request that the user is waiting for. */
  job: Job | null;
  cancel: () => void;
  retry: () => void;
}

/** `key` stands for the question; null asks nothing. */
export function useJob<Data>(
  key: string | null,
  ask: (job: Job) => Promise<Data>,
  refresh = true,
): Asked<Data> {
  const [tries, setTries] = useState(0);
  const question = key === null ? null : `${generation.value} ${key}`;
  const [answer, setAnswer] = useState<{ question: string; data?: Data; failure?: string }>();
  const [job, setJob] = useState<Job | null>(null);

  useEffect(() => {
    if (question === null) return;
    let running: Job;
    let timer = 0;
    let stopWatching: (() => void) | undefined;
    const run = (): Job => {
      const asked = revision.peek();
      running = new Job();
      const finish = (result: { data: Data } | { failure: string }) => {
        setAnswer({ question, ...result });
        setJob(null);
        if (!refresh) return;
        const rest = Math.max(REFRESH_MS, 4 * (performance.now() - running.startedAt));
        stopWatching = effect(() => {
          if (revision.value === asked || timer) return;
          timer = window.setTimeout(() => {
            stopWatching?.();
            timer = 0;
            run();
          }, rest);
        });
      };
      running.watch(
        ask(running),
        (data) => finish({ data }),
        (failure) => finish({ failure }),
      );
      return running;
    };
    setJob(run());
    return () => {
      running.cancel();
      clearTimeout(timer);
      stopWatching?.();
      setJob(null);
    };
  }, [question, tries]);

  const current = answer?.question === question;
  return {
    data: question === null ? undefined : answer?.data,
    current,
    failure: current && !job ? (answer.failure ?? null) : null,
    job,
    cancel() {
      job?.cancel();
      setJob(null);
      if (question !== null) setAnswer({ question, failure: 'Cancelled.' });
    },
    retry: () => setTries((count) => count + 1),
  };
}

export function useQuery<Name extends keyof GetRoutes>(
  route: Name,
  query: QueryOf<Name> | null,
): Asked<ReplyOf<Name>> {
  return useJob(query && `${route}?${encodeQuery(query)}`, (job) =>
    job.get(route, query as QueryOf<Name>),
  );
}
