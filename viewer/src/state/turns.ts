/** Actions that start from where the one before ends, in order, however slowly the server replies. */

let last: Promise<unknown> = Promise.resolve();
let round = 0;

/** Once the earlier ones are done: asks, and acts on the reply. */
export function inTurn<Reply>(ask: () => Reply, act?: (reply: Awaited<Reply>) => void) {
  const own = round;
  const turn = last.then(async () => {
    if (own !== round) return;
    const reply = await ask();
    if (own === round) act?.(reply);
  });
  last = turn.catch(dropTurns);
  return turn;
}

/** For when the user has gone elsewhere. */
export function dropTurns(): void {
  round++;
  last = Promise.resolve();
}
