import { useEffect, useState } from 'preact/hooks';

const REST_MS = 40;

/** Whether the pointer has rested on this subject, so that a sweep over many asks nothing. */
export function useRest(subject: object): boolean {
  const [key, [rested, setRested]] = [JSON.stringify(subject), useState('')];
  useEffect(() => {
    const timer = setTimeout(() => setRested(key), REST_MS);
    return () => clearTimeout(timer);
  }, [key]);
  return rested === key;
}
