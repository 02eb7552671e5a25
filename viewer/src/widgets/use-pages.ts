/** Rows for a Table from a paged route: only those around what is on screen are fetched. */
import { useRef, useState } from 'preact/hooks';
import type { Page, Paging } from '../api/common';
import type { GetRoutes } from '../api/routes';
import { encodeQuery, type QueryOf, type ReplyOf } from '../net/client';
import type { Rows } from './Table';
import type { Listing } from './use-choice';
import { type Asked, useJob } from './use-query';

const STEP = 100;
const LIMIT = 4 * STEP;

type PagedRoute = {
  [Name in keyof GetRoutes]: QueryOf<Name> extends Paging ? Name : never;
}[keyof GetRoutes];

type RowOf<Name extends PagedRoute> = ReplyOf<Name>['rows'][number];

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
      get: (index) => page?.rows[index - (asked.data?.offset ?? 0)],
      need(first, last) {
        if (first >= offset && last <= offset + LIMIT) return;
        setShown({ key, offset: Math.max(0, (Math.floor(first / STEP) - 1) * STEP) });
      },
    },
  };
}
