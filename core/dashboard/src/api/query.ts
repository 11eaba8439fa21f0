// A reading command's answer, kept up to date.
import {useLayoutEffect, useMemo} from 'preact/hooks';
import {Store, useStore} from '../store';
import {call, type Parameters, Refusal} from './client';
import {connected, news} from './live';
import {visible} from './stream';

// Spending and an agent's silence raise no event, and a stream that is cut off looks like a quiet one.
const pollEvery = 10_000;
const patience = 60_000;
const leastBetweenCalls = 100;

export interface Options {
  // It depends on this Task alone.
  task?: string;
  // It is asked again only when its parameters or this change.
  version?: string;
  // It goes on in a hidden tab.
  background?: boolean;
}

export interface Answer<T> {
  data?: T;
  error?: Refusal;
}

export interface Query<T> extends Answer<T> {
  reload: () => void;
  // Shows what a command will lead to, until it has ended.
  expect: (data: T, command: Promise<unknown>) => void;
}

class Reader<T> extends Store<Answer<T>> {
  private isReading = false;
  private isStale = false;
  private expected = 0;
  // Counts the expectations, since a read that began before one is out of date.
  private generation = 0;

  constructor(private readonly read: () => Promise<T>) {
    super({});
  }

  // One call at a time, and one more if there was news meanwhile.
  async reload(): Promise<void> {
    this.isStale = true;
    if (this.isReading) return;
    this.isReading = true;
    while (this.isStale && this.expected === 0) {
      this.isStale = false;
      const began = this.generation;
      const answer: Answer<T> = await this.read().then(
        (data) => ({data}),
        (failure: unknown) => {
          const error = Refusal.from(failure);
          return error.isPassing() ? {data: this.value.data, error} : {error};
        },
      );
      connected.set(answer.error?.status !== 0);
      if (began === this.generation) this.set(answer);
      await new Promise((resolve) => setTimeout(resolve, leastBetweenCalls));
    }
    this.isReading = false;
  }

  expect(data: T, command: Promise<unknown>): void {
    this.expected++;
    this.generation++;
    this.set({data});
    void command.finally(() => {
      this.expected--;
      void this.reload();
    });
  }
}

export function useQuery<T>(command: string, parameters: Parameters = {}, options: Options = {}): Query<T> {
  const identity = JSON.stringify([command, parameters, options]);
  const reader = useMemo(
    () => new Reader<T>(() => call(command, parameters, AbortSignal.timeout(patience))),
    [identity],
  );
  const answer = useStore(reader);
  const reload = (): void => void reader.reload();
  useLayoutEffect(() => {
    reload();
    const isLive = (): boolean => options.version === undefined || reader.value.error?.isPassing() === true;
    const unsubscribe = news.subscribe(({tasks}) => {
      if (isLive() && (!options.task || !tasks || tasks.includes(options.task))) reload();
    });
    const timer = setInterval(() => {
      if (isLive() && (visible.value || options.background)) reload();
    }, pollEvery);
    return () => {
      unsubscribe();
      clearInterval(timer);
    };
  }, [reader]);
  return {...answer, reload, expect: (data, promise) => reader.expect(data, promise)};
}
