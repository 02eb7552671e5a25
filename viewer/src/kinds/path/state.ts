/** The path on show, which is that of the details, and the step of it that the user is at. */
import { signal } from '@preact/signals';
import { clamp } from '../../base/numbers';
import { goToRow } from '../../state/arrangement';
import { notify } from '../../state/overlays';
import { reveal } from '../../state/view';
import type { Explanation, PathStep } from './api';

export const shownPath = signal<Explanation | null>(null);
export const currentStep = signal<number | null>(null);
/** Under the pointer in the details. */
export const pointedStep = signal<number | null>(null);

export const lengthOf = ({ begin, end }: PathStep) => end - begin;

export const crossesThreads = ({ steps }: Explanation) =>
  steps.some(({ track }) => track !== steps.at(-1)?.track);

export function goToStep(index: number): void {
  const step = shownPath.value?.steps[index];
  if (!step) return;
  currentStep.value = index;
  reveal(step);
  goToRow(step.track, step.zone?.depth);
}

/** The first move in either direction goes to the cause. */
export function moveAlongPath(by: number): void {
  const [path, at] = [shownPath.value, currentStep.value];
  if (!path) notify('Select a frame or a zone to follow its critical path.');
  else goToStep(at === null ? path.blamed : clamp(at + by, 0, path.steps.length - 1));
}
