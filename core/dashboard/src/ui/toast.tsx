// What came of an action. A refusal stays until it is dismissed.
import type {JSX} from 'preact';
import {Refusal} from '../api/client';
import {sentence} from '../format';
import {Store, useStore} from '../store';
import {Icon} from './icon';

interface Toast {
  text: string;
  hint?: string;
  isRefusal?: boolean;
}

const toasts = new Store<Toast[]>([]);

function dismiss(toast: Toast): void {
  toasts.set(toasts.value.filter((other) => other !== toast));
}

function show(toast: Toast): void {
  toasts.set([...toasts.value.filter((other) => other.text !== toast.text).slice(-2), toast]);
  if (!toast.isRefusal) setTimeout(() => dismiss(toast), 4000);
}

export function tell(text: string, hint?: string): void {
  show({text, hint});
}

export function complain(failure: unknown): void {
  const {message, hint} = Refusal.from(failure);
  show({text: sentence(message), hint, isRefusal: true});
}

export function Toasts(): JSX.Element {
  return (
    <div class="toasts" role="status">
      {useStore(toasts).map((toast) => (
        <div class="toast" key={toast}>
          {toast.isRefusal ? <Icon name="alert" tone="bad" /> : <Icon name="passed" tone="good" />}
          <div class="grow">
            {toast.text}
            {toast.hint && <p class="faint">{sentence(toast.hint)}</p>}
          </div>
          <button class="button quiet square" aria-label="Dismiss" onClick={() => dismiss(toast)}>
            <Icon name="cross" />
          </button>
        </div>
      ))}
    </div>
  );
}
