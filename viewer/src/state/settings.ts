/** The user's preferences, the same for every trace. */
import { computed } from '@preact/signals';
import type { Ns } from '../api/common';
import { SECOND } from '../base/format';
import { fieldsOf, storedValue } from './memo';

export interface Settings {
  theme: 'system' | 'light' | 'dark';
  /** Frames a second, falling. The middle one is the budget that statistics go by. */
  rates: number[];
  dockHeight: number;
  detailsWidth: number;
  showDetails: boolean;
  showLocks: boolean;
  showFlows: boolean;
}

/** Just under 144, 60 and 30, so that a program locked to one of those stays within it. */
const DEFAULT_RATES = [143, 59, 29];

const isPositive = (value: unknown): value is number =>
  typeof value === 'number' && value > 0 && Number.isFinite(value);

export function readSettings(stored: unknown): Settings {
  const { theme, rates, dockHeight, detailsWidth, ...switches } = fieldsOf(stored);
  return {
    theme: theme === 'light' || theme === 'dark' ? theme : 'system',
    rates:
      Array.isArray(rates) && rates.length === 3 && rates.every(isPositive)
        ? [...rates].sort((a, b) => b - a)
        : DEFAULT_RATES,
    dockHeight: isPositive(dockHeight) ? dockHeight : 0,
    detailsWidth: isPositive(detailsWidth) ? detailsWidth : 0,
    showDetails: switches.showDetails !== false,
    showLocks: switches.showLocks !== false,
    showFlows: switches.showFlows !== false,
  };
}

export const settings = storedValue('settings', readSettings);

export function changeSettings(change: Partial<Settings>): void {
  settings.change((old) => readSettings({ ...old, ...change }));
}

export function changeRate(index: number, rate: number): void {
  settings.change((old) =>
    readSettings({ ...old, rates: old.rates.map((other, i) => (i === index ? rate : other)) }),
  );
}

/** The three limits on a frame's time, rising. */
export const budgets = computed(() => settings.value.rates.map((rate) => Math.ceil(SECOND / rate)));

export const mainBudget = computed(() => budgets.value[1] ?? 0);

/** How many budgets a frame exceeds, from 0 to 3. */
export const budgetLevel = (duration: Ns): number =>
  budgets.value.filter((budget) => duration > budget).length;
