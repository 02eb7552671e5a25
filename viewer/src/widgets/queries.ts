/**
 * Asking the server from a component. A new question cancels the last; the old answer stays on show
 * meanwhile. While the trace grows the question is repeated, at a pace that follows its cost.
 */
import { effect } from '@preact/signals';
import { createContext } from 'preact';
import { useContext, useEffect, useRef, useState } from 'preact/hooks';
import type { Page, Paging } from '../api/common';
import type { GetRoutes } from '../api/routes';
import { encodeQuery, Job, type QueryOf, type ReplyOf } from '../net/client';
import { generation, revision } from '../state/trace';
import type { Rows } from './Table';

const REFRESH_MS = 500;
const DEBOUNCE_MS = 40;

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

/** The part of a query that asks for the `limit` rows with the most of something. */
export const mostOf = <const Key extends string>(sort: Key, limit: number) => ({
  sort,
  descending: true,
  offset: 0,
  limit,
});

const STEP = 100;
const LIMIT = 4 * STEP;

type PagedRoute = {
  [Name in keyof GetRoutes]: QueryOf<Name> extends Paging ? Name : never;
}[keyof GetRoutes];

type RowOf<Name extends PagedRoute> = ReplyOf<Name>['rows'][number];

/** Rows for a Table from a paged route: only those around what is on screen are fetched. */
export function usePages<Name extends PagedRoute>(
  route: Name,
  query: Omit<QueryOf<Name>, keyof Paging> | null,
): Asked<ReplyOf<Name>> & { rows: Rows<RowOf<Name>> } & Listing<RowOf<Name>> {
  const key = query && `${route}?${encodeQuery(query)}`;
  const [shown, setShown] = useState({ key, offset: 0 });
  const offset = shown.key === key ? shown.offset : 0;
  const asked = useJob(key && `${key} ${offset}`, async (job) => {
    const paged = { ...query, offset, limit: LIMIT } as QueryOf<Name>;
    return { offset, page: await job.get(route, paged) };
  });
  const page: Page<RowOf<Name>> | undefined = asked.data?.page;
  const top = useRef<Listing<RowOf<Name>>>({ key: null });
  if (asked.current && offset === 0) top.current = { key, top: page?.rows };
  return {
    ...asked,
    key,
    top: top.current.key === key ? top.current.top : undefined,
    data: asked.data?.page,
    rows: {
      key,
      length: page?.total ?? 0,
      at: (index) => page?.rows[index - (asked.data?.offset ?? 0)],
      need(first, last) {
        if (first >= offset && last <= offset + LIMIT) return;
        setShown({ key, offset: Math.max(0, (Math.floor(first / STEP) - 1) * STEP) });
      },
    },
  };
}

interface Listing<Row> {
  /** Stands for the question. */
  key: string | null;
  /** The first rows of its answer; undefined until that has come. */
  top?: Row[];
}

/**
 * A row that was chosen in a list, for as long as the list has it.
 * Under another question the choice holds only if the answer has the row too, and it comes back when
 * a later answer does. Until an answer has come, it is undefined.
 */
export function useChoice<Row>(
  { key, top }: Listing<Row>,
  idOf: (row: Row) => string | number,
): { row: Row | undefined; lastChosen: Row | undefined; choose: (row?: Row) => void } {
  const [choice, setChoice] = useState<{ key: string | null; row: Row }>();
  const found = choice && top?.find((row) => idOf(row) === idOf(choice.row));
  return {
    row: found ?? (choice?.key === key ? choice.row : undefined),
    lastChosen: choice?.row,
    choose: (row) => setChoice(row && { key, row }),
  };
}

/** Whether the pointer has rested on this target, so that a sweep over many asks nothing. */
export function useDebounced(target: object): boolean {
  const [key, [rested, setRested]] = [JSON.stringify(target), useState('')];
  useEffect(() => {
    const timer = setTimeout(() => setRested(key), DEBOUNCE_MS);
    return () => clearTimeout(timer);
  }, [key]);
  return rested === key;
}
