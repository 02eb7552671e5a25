/** The server's replies as a report's page holds them. src/report/page.c writes them. */
import type { Ns } from '../../api/common';
import type { Tiles } from '../../api/tiles';

export const isReport = typeof document !== 'undefined' && document.body.matches('.report');

export interface Part {
  /** These five are only of a part with tiles. */
  route: string | undefined;
  from: Ns;
  to: Ns;
  resolution: Ns;
  /** The columns of an item that have its begin and its end. For a moment they are the same. */
  times: number[];
  unpack: () => Promise<unknown>;
}

async function inflate(base64: string): Promise<unknown> {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('deflate'));
  return new Response(stream).json();
}

/** Within a row, each is kept as its distance from the one before. */
function addUpTimes(replies: Tiles<number[]>[], times: number[]) {
  const columns = [...new Set(times)];
  for (const { items } of replies.flatMap(({ rows }) => rows)) {
    let last = 0;
    for (const item of items)
      for (const column of columns) item[column] = last += item[column] ?? 0;
  }
  return replies;
}

function partOf({ dataset, text }: HTMLScriptElement): Part {
  const times = (dataset.times ?? '').split(',').map(Number);
  let unpacked: Promise<unknown> | undefined;
  return {
    route: dataset.route,
    from: Number(dataset.from),
    to: Number(dataset.to),
    resolution: Number(dataset.resolution),
    times,
    unpack: () =>
      (unpacked ??= inflate(text).then((all) =>
        dataset.route ? addUpTimes(all as Tiles<number[]>[], times) : all,
      )),
  };
}

export const parts: Part[] = isReport
  ? [...document.querySelectorAll<HTMLScriptElement>('script[type="application/zlib"]')].map(partOf)
  : [];
