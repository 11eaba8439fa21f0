// The last lines of a stream, each drawn once.
import type {JSX} from 'preact';
import {useEffect, useState} from 'preact/hooks';
import type {Refusal} from '../api/client';
import {follow} from '../api/stream';

const mostLines = 2000;

export interface Lines<T> {
  lines: {item: T; element: JSX.Element}[];
  isReady: boolean;
  isCut: boolean;
  error?: Refusal;
}

interface Source<T> {
  command: string;
  parameters: Record<string, string>;
  // Null for an item that does not show. The element's key is the number.
  draw: (item: T, number: number) => JSX.Element | null;
  // Its events have no ids, so each connection starts over.
  repeats?: boolean;
}

export function useLines<T>({command, parameters, draw, repeats}: Source<T>): Lines<T> {
  const [state, setState] = useState<Lines<T>>({lines: [], isReady: false, isCut: false});
  useEffect(() => {
    let count = 0;
    setState({lines: [], isReady: false, isCut: false});
    return follow<T>(command, parameters, {
      ready: () => setState((old) => ({lines: repeats ? [] : old.lines, isReady: true, isCut: old.isCut})),
      broken: (error) => error.status !== 0 && setState((old) => ({...old, error})),
      items(items) {
        const added = items.flatMap((item) => {
          const element = draw(item, count++);
          return element ? [{item, element}] : [];
        });
        setState((old) => {
          const lines = [...old.lines, ...added];
          return {
            lines: lines.slice(-mostLines),
            isReady: true,
            isCut: old.isCut || lines.length > mostLines,
          };
        });
      },
    });
  }, [command, JSON.stringify(parameters)]);
  return state;
}
