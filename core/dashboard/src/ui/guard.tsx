// Keeps a fault in one part of the page from taking the rest with it.
import type {ComponentChildren, JSX} from 'preact';
import {useErrorBoundary} from 'preact/hooks';
import {Refusal} from '../api/client';
import {Problem} from './states';

export function Guard({children}: {children: ComponentChildren}): JSX.Element {
  const [fault, retry] = useErrorBoundary((error) => console.error(error)) as [unknown, () => void];
  return fault ? <Problem refusal={Refusal.from(fault)} retry={retry} /> : <>{children}</>;
}
