// Says when what the page shows may be out of date.
import {Store} from '../store';
import {follow} from './stream';
import type {LedgerEvent} from './types';

export const connected = new Store(true);
// The Tasks that have just changed; null when anything may have.
export const news = new Store<{tasks: (string | null)[] | null}>({tasks: null});

export function refreshAll(): void {
  news.set({tasks: null});
}

export function followLedger(): () => void {
  return follow<LedgerEvent>(
    'events',
    {},
    {
      ready() {
        connected.set(true);
        refreshAll();
      },
      items: (events) => news.set({tasks: events.map((event) => event.task_id)}),
      broken: () => connected.set(false),
    },
  );
}
