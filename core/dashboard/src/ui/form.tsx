import type {ComponentChildren, JSX} from 'preact';
import {useState} from 'preact/hooks';
import {Refusal} from '../api/client';
import {useWork} from './button';
import {Problem} from './states';

export interface Entries {
  text: (name: string) => string;
  // Split at commas, or at `separator`.
  list: (name: string, separator?: string) => string[];
}

function entriesOf(form: HTMLFormElement, submitter: HTMLElement | null): Entries {
  const data = new FormData(form, submitter);
  const text = (name: string): string => (data.get(name) as string | null)?.trim() ?? '';
  return {
    text,
    list: (name, separator = ',') =>
      text(name)
        .split(separator)
        .map((item) => item.trim())
        .filter(Boolean),
  };
}

interface FormProps {
  onSubmit: (entries: Entries) => Promise<unknown>;
  children: ComponentChildren;
}

// A refusal shows in place, and what was typed stays. Ctrl+Enter presses the primary button.
export function Form({onSubmit, children}: FormProps): JSX.Element {
  const [refusal, setRefusal] = useState<Refusal>();
  const [busy, run] = useWork((failure) => setRefusal(Refusal.from(failure)));
  return (
    <form
      class="stack"
      aria-busy={busy}
      onSubmit={(event) => {
        event.preventDefault();
        setRefusal(undefined);
        run(() => onSubmit(entriesOf(event.currentTarget, event.submitter)));
      }}
      onKeyDown={(event) => {
        if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
        event.preventDefault();
        event.currentTarget.requestSubmit(event.currentTarget.querySelector<HTMLElement>('.primary'));
      }}
    >
      {refusal && <Problem refusal={refusal} />}
      {children}
    </form>
  );
}

export function Field({
  label,
  hint,
  children,
}: {
  label: string;
  hint?: string;
  children: JSX.Element;
}): JSX.Element {
  return (
    <label class="field">
      <span>
        {label} {hint && <span class="faint">{hint}</span>}
      </span>
      {children}
    </label>
  );
}

interface ChoiceProps {
  label: string;
  value: string;
  // Each value, and its words.
  options: [string, string][];
  onChange: (value: string) => void;
}

export function Select({id, label, value, options, onChange}: ChoiceProps & {id?: string}): JSX.Element {
  return (
    <select
      id={id}
      aria-label={label}
      value={value}
      onChange={(event) => onChange(event.currentTarget.value)}
    >
      {options.map(([key, text]) => (
        <option key={key} value={key}>
          {text}
        </option>
      ))}
    </select>
  );
}

export function Switcher({
  label,
  value,
  options,
  onChange,
  look,
}: ChoiceProps & {look?: 'tabs'}): JSX.Element {
  return (
    <div class={look ?? 'switcher'} role="group" aria-label={label}>
      {options.map(([key, text]) => (
        <button type="button" key={key} aria-pressed={key === value} onClick={() => onChange(key)}>
          {text}
        </button>
      ))}
    </div>
  );
}

export function Search({label, value, onChange}: Omit<ChoiceProps, 'options'>): JSX.Element {
  return (
    <input
      type="search"
      class="grow"
      aria-label={label}
      placeholder={label}
      value={value}
      onInput={(event) => onChange(event.currentTarget.value)}
    />
  );
}
