/** The states of a question to the server: waiting with progress, failed, empty, and answered. */
import type { ComponentChildren, VNode } from 'preact';
import { useContext, useEffect, useState } from 'preact/hooks';
import type { Page } from '../api/common';
import { formatCount } from '../base/format';
import type { Job } from '../net/client';
import { isReport } from '../net/kept/parts';
import { type Asked, Shown } from './queries';

/** Quicker answers than this show no sign of waiting. */
const PATIENCE_MS = 300;

export function Progress({ job, cancel }: { job: Job; cancel: () => void }) {
  const [fraction, setFraction] = useState<number | null>();
  useEffect(() => {
    const timer = setInterval(() => void job.progress().then(setFraction), PATIENCE_MS);
    return () => clearInterval(timer);
  }, [job]);
  if (fraction === undefined) return null;
  return (
    <div class="progress">
      <span>Reading the trace…</span>
      {fraction === null ? <progress key="unknown" /> : <progress value={fraction} />}
      <button onClick={cancel}>Cancel</button>
    </div>
  );
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}

/** Under a list that shows only the first of its rows. Nothing if that is all of them. */
export function More({ shown, of, children }: { shown: number; of: number; children: string }) {
  return (
    of > shown && (
      <p class="more">
        The first {formatCount(shown)} of {formatCount(of)}. {children}
      </p>
    )
  );
}

interface Props<Data> {
  of: Asked<Data>;
  /** In place of the children, for a list with no rows. */
  empty?: Data extends { rows: unknown[] } ? ComponentChildren : never;
  children: VNode | ((data: Data) => ComponentChildren);
}

export function Answer<Data>({ of: asked, empty, children }: Props<Data>) {
  const shown = useContext(Shown);
  const show = (data: Data) => {
    const { total, rows } = data as Partial<Page<unknown>>;
    if (empty !== undefined && (total ?? rows?.length) === 0) return empty;
    return typeof children === 'function' ? children(data) : children;
  };
  return (
    <div class="answer" aria-busy={shown && (!asked.current || asked.job !== null)}>
      {asked.failure !== null ? (
        <div class="empty" role="alert">
          <p>{asked.failure}</p>
          {!isReport && <button onClick={asked.retry}>Try again</button>}
        </div>
      ) : (
        asked.data !== undefined && show(asked.data)
      )}
      {asked.job && <Progress job={asked.job} cancel={asked.cancel} />}
    </div>
  );
}
