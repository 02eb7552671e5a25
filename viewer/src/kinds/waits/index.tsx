/** Waits: what blocked threads waited for, where, and behind whom. */
import type { Kind } from '../../plugin/kind';
import { WaitsPanel } from './WaitsPanel';
import './style.css';

export const waits: Kind = {
  panels: [{ order: 45, name: 'waits', title: 'Waits', View: WaitsPanel }],
};
