/** Rows for a Table from a paged route: only those around what is on screen are fetched. */
import { useState } from 'preact/hooks';
import type { Page, Paging } from '../api/common';
import type { GetRoutes } from '../api/routes';
import { encodeQuery, type QueryOf, type ReplyOf } from '../net/client';
import type { Rows } from './Table';
import { type Asked, useJob } from './use-query';

const STEP = 100;
const LIMIT = 4 * STEP;

type PagedRoute = {
  [Name in keyof GetRoutes]: QueryOf<Name> extends Paging ? Name : never;
}[keyof GetRoutes];

type RowOf<Name extends PagedRoute> = ReplyOf<Name>['rows'][number];

/** `most` is how many rows the route can give at all. */
export function usePages<Name extends PagedRoute>(
  route: Name,
  query: Omit<QueryOf<Name>, keyof Paging> | null,
  most = Infinity,
): Asked<ReplyOf<Name>> & { rows: Rows<RowOf<Name>> } {
  const key = query && `${route}?${encodeQuery(query)}`;
  const [shown, setShown] = useState({ key, offset: 0 });
  const offset = shown.key === key ? shown.offset : 0;
  const asked = useJob(key && `${key} ${offset}`, async (job) => {
    const paged = { ...query, offset, limit: Math.min(LIMIT, most - offset) } as QueryOf<Name>;
    return { offset, page: await job.get(route, paged) };
  });
  const page: Page<RowOf<Name>> | undefined = asked.data?.page;
  return {
    ...asked,
    data: asked.data?.page,
    rows: {
      key,
      length: Math.min(page?.total ?? 0, most),
      get: (index) => page?.rows[index - (asked.data?.offset ?? 0)],
      need(first, last) {
        if (first >= offset && last <= offset + LIMIT) return;
        setShown({ key, offset: Math.max(0, (Math.floor(first / STEP) - 1) * STEP) });
      },
    },
  };
}
