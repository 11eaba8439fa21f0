// Follows a command's server-sent events, and takes the stream up again where it broke.
import {Store} from '../store';
import {pathOf, Refusal, request} from './client';

// A browser has six connections for all its tabs, so a hidden tab holds none.
export const visible = new Store(!document.hidden);
document.addEventListener('visibilitychange', () => visible.set(!document.hidden));

export interface Follower<T> {
  // Called at the start of each connection.
  ready?: () => void;
  items: (items: T[]) => void;
  broken?: (why: Refusal) => void;
}

const shortestWait = 250;
const longestWait = 5000;

async function* blocksOf(response: Response): AsyncGenerator<string[]> {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = '';
  for (let part = await reader?.read(); part && !part.done; part = await reader?.read()) {
    const blocks = (rest + part.value).split('\n\n');
    rest = blocks.pop() ?? '';
    yield blocks;
  }
}

function field(block: string, name: string): string | undefined {
  return block
    .split('\n')
    .find((line) => line.startsWith(`${name}: `))
    ?.slice(name.length + 2);
}

// Returns what ends it.
export function follow<T>(
  command: string,
  parameters: Record<string, string>,
  follower: Follower<T>,
): () => void {
  const path = `${pathOf(command)}?${new URLSearchParams({...parameters, follow: 'true'}).toString()}`;
  let lastId = '';
  let connection = new AbortController();

  async function read(signal: AbortSignal): Promise<void> {
    const response = await request(path, {signal, headers: lastId ? {'Last-Event-ID': lastId} : {}});
    for await (const blocks of blocksOf(response)) {
      if (signal.aborted) return;
      const items: T[] = [];
      let failure: {error: string; hint?: string} | undefined;
      for (const block of blocks) {
        lastId = field(block, 'id') ?? lastId;
        const data = field(block, 'data');
        const name = field(block, 'event');
        if (name === 'ready') follower.ready?.();
        else if (name === 'error') failure = JSON.parse(data ?? '{}') as typeof failure;
        else if (data) items.push(JSON.parse(data) as T);
      }
      if (items.length > 0) follower.items(items);
      if (failure) throw new Refusal(failure.error, failure.hint, 500);
    }
  }

  async function keepReading(signal: AbortSignal): Promise<void> {
    for (let wait = shortestWait; !signal.aborted; wait = Math.min(wait * 2, longestWait)) {
      const why: unknown = await read(signal).catch((failure: unknown) => failure);
      if (signal.aborted) return;
      // A proxy may end a quiet stream, so only a failure to connect again is news.
      if (why instanceof Refusal) follower.broken?.(why);
      else wait = shortestWait;
      await new Promise((resolve) => setTimeout(resolve, wait));
    }
  }

  function restart(): void {
    connection.abort();
    connection = new AbortController();
    if (visible.value) void keepReading(connection.signal);
  }

  const unsubscribe = visible.subscribe(restart);
  restart();
  return () => {
    unsubscribe();
    connection.abort();
  };
}
