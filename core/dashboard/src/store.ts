// A value outside the tree of components, which redraws those that use it.
import {useLayoutEffect, useState} from 'preact/hooks';

export class Store<T> {
  private readonly listeners = new Set<(value: T) => void>();

  constructor(public value: T) {}

  set(value: T): void {
    if (value === this.value) return;
    this.value = value;
    for (const listener of [...this.listeners]) listener(value);
  }

  // Returns what ends the subscription.
  subscribe(listener: (value: T) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }
}

export function useStore<T>(store: Store<T>): T {
  const [, redraw] = useState({});
  useLayoutEffect(() => store.subscribe(() => redraw({})), [store]);
  return store.value;
}

// One that outlives the page, and is the same in every tab.
export function remembered(key: string): Store<string> {
  const store = new Store(localStorage.getItem(key) ?? '');
  store.subscribe((value) => (value ? localStorage.setItem(key, value) : localStorage.removeItem(key)));
  addEventListener('storage', () => store.set(localStorage.getItem(key) ?? ''));
  return store;
}

// What someone has typed and not sent. It survives a reload, and the redrawing of the page around it.
export function useDraft(name: string): [string, (text: string) => void] {
  const key = `draft:${name}`;
  const [, redraw] = useState({});
  const write = (text: string): void => {
    if (text) sessionStorage.setItem(key, text);
    else sessionStorage.removeItem(key);
    redraw({});
  };
  return [sessionStorage.getItem(key) ?? '', write];
}
