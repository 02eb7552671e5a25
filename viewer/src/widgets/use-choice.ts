/** A row that was chosen in a list, for as long as the list has it. */
import { useState } from 'preact/hooks';

export interface Listing<Row> {
  /** Stands for the question. */
  key: string | null;
  /** The first rows of its answer; undefined until that has come. */
  top?: Row[];
}

/**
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
