/**
 * Asking the server from a component. A new question cancels the last; the old answer stays on show
 * meanwhile. While the trace grows the question is repeated, at a pace that follows its cost.
 */
import { effect } from '@preact/signals';
import { createContext } from 'preact';
import { useContext, useEffect, useState } from 'preact/hooks';
import type { GetRoutes } from '../api/routes';
import { encodeQuery, Job, type QueryOf, type ReplyOf } from '../net/client';
import { generation, revision } from '../state/trace';

const REFRESH_MS = 500;

/** False within a part of the page that is hidden. It keeps its answers, and asks once it is shown. */
export const Shown = createContext(true);

interface Reply<Data> {
  question: string;
  /** Of a reply with data: which try it answered, and the trace's revision then. */
  made?: { tries: number; revision: number };
  data?: Data;
  failure?: string;
}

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
  const shown = useContext(Shown);
  const [tries, setTries] = useState(0);
  const question = key === null ? null : `${generation.value} ${key}`;
  const [answer, setAnswer] = useState<Reply<Data>>();
  const [job, setJob] = useState<Job | null>(null);

  useEffect(() => {
    if (question === null || !shown) return;
    let running: Job | undefined;
    let timer = 0;
    let stopWatching: (() => void) | undefined;
    const repeatAfter = (asked: number, rest: number) => {
      if (!refresh) return;
      stopWatching = effect(() => {
        if (revision.value === asked || timer) return;
        timer = window.setTimeout(() => {
          stopWatching?.();
          timer = 0;
          run();
        }, rest);
      });
    };
    const run = (): Job => {
      const [made, job] = [{ tries, revision: revision.peek() }, new Job()];
      const finish = (result: Omit<Reply<Data>, 'question'>) => {
        setAnswer({ question, ...result });
        setJob(null);
        repeatAfter(made.revision, Math.max(REFRESH_MS, 4 * (performance.now() - job.startedAt)));
      };
      job.watch(
        ask(job),
        (data) => finish({ data, made }),
        (failure) => finish({ failure }),
      );
      return (running = job);
    };
    const made = answer?.question === question ? answer.made : undefined;
    if (made?.tries === tries) repeatAfter(made.revision, 0);
    else setJob(run());
    return () => {
      running?.cancel();
      clearTimeout(timer);
      stopWatching?.();
      setJob(null);
    };
  }, [question, tries, shown]);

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
