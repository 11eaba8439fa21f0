// Addresses are what follows #, such as #/task/T-1?tab=diff.
import {Store} from './store';

export interface Route {
  screen: string;
  name: string;
  query: URLSearchParams;
}

function current(): Route {
  const [path = '', query] = location.hash.split('?', 2);
  const [, screen = '', ...rest] = path.split('/');
  // Unlike decodeURIComponent, this takes a stray % as it is.
  const name = new URLSearchParams(`name=${rest.join('/')}`).get('name') ?? '';
  return {screen, name, query: new URLSearchParams(query)};
}

export const route = new Store(current());
addEventListener('hashchange', () => route.set(current()));

export function address(screen: string, name = '', query: Record<string, string> = {}): string {
  const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value)).toString();
  return `#/${screen}${name && '/'}${encodeURIComponent(name)}${search && '?'}${search}`;
}

export function replaceAddress(hash: string): void {
  history.replaceState(null, '', hash);
  route.set(current());
}

// Changes filters without adding to the browser's history.
export function setQuery(changes: Record<string, string>): void {
  const {screen, name, query} = route.value;
  replaceAddress(address(screen, name, {...Object.fromEntries(query), ...changes}));
}

export function queryValue(key: string, otherwise = ''): string {
  return route.value.query.get(key) ?? otherwise;
}
