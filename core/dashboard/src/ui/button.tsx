import type {ComponentChildren, JSX} from 'preact';
import {useRef, useState} from 'preact/hooks';
import {refreshAll} from '../api/live';
import {Icon, type IconName} from './icon';
import {complain} from './toast';

export type Work = () => unknown;

// Does one piece of work at a time, so that a double click does nothing twice.
export function useWork(onFailure: (failure: unknown) => void = complain): [boolean, (work: Work) => void] {
  const [busy, setBusy] = useState(false);
  const running = useRef(false);
  async function run(work: Work): Promise<void> {
    running.current = true;
    try {
      const result = work();
      if (result instanceof Promise) {
        setBusy(true);
        await result.finally(refreshAll);
      }
    } catch (failure) {
      onFailure(failure);
    }
    running.current = false;
    setBusy(false);
  }
  return [busy, (work) => void (running.current || run(work))];
}

interface Props {
  onClick: Work;
  look?: 'primary' | 'danger' | 'quiet';
  icon?: IconName;
  // The name of a button that shows only its icon.
  label?: string;
  disabled?: boolean;
  children?: ComponentChildren;
}

export function Button({onClick, look, icon, label, disabled, children}: Props): JSX.Element {
  const [busy, run] = useWork();
  return (
    <button
      type="button"
      class={`button ${look ?? ''} ${children ? '' : 'square'}`}
      aria-label={label}
      title={label}
      aria-busy={busy}
      disabled={disabled}
      // The second half of a double click could hit the Accept of a card that has just moved up.
      onClick={(event) => (look === 'primary' && event.detail > 1) || run(onClick)}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}
