// One setting, which saves when it is changed.
import type {JSX} from 'preact';
import {useState} from 'preact/hooks';
import {call, type Parameters, Refusal} from '../../api/client';
import {Button, useWork} from '../../ui/button';
import {Select} from '../../ui/form';
import {Problem} from '../../ui/states';
import {tell} from '../../ui/toast';
import type {Schema} from './schema';

interface Props {
  name: string;
  value: unknown;
  schema: Schema;
  // The file and line that set it; nothing for a default.
  origin?: string;
  // The project and the scope.
  where: Parameters;
}

export function Setting({name, value, schema, origin, where}: Props): JSX.Element {
  const [typed, setTyped] = useState<string>();
  const [refusal, setRefusal] = useState<Refusal>();
  const [busy, run] = useWork((failure) => setRefusal(Refusal.from(failure)));
  const text = typeof value === 'string' ? value : value === null ? '' : JSON.stringify(value);

  async function set(change: Parameters): Promise<void> {
    setRefusal(undefined);
    const {file, warnings} = await call<{file: string; warnings: string[]}>('config set', {
      ...where,
      key: name,
      ...change,
    });
    tell(`Saved ${name} in ${file.split('/').at(-1) ?? file}`, warnings.join('; '));
    setTyped(undefined);
  }

  return (
    <form
      class="setting"
      aria-busy={busy}
      onSubmit={(event) => {
        event.preventDefault();
        if (typed !== undefined) run(() => set({value: typed}));
      }}
    >
      <label for={name}>
        <span class="mono">{name}</span>
        <small>{schema.description}</small>
        {origin && (
          <small class="active" title={origin}>
            Set in {origin.split('/').at(-1)}
          </small>
        )}
      </label>
      <div class="row">
        {typeof value === 'boolean' ? (
          <input
            id={name}
            type="checkbox"
            role="switch"
            checked={value !== busy}
            onChange={() => run(() => set({value: String(!value)}))}
          />
        ) : schema.enum ? (
          <Select
            id={name}
            label={name}
            value={text}
            options={schema.enum.map((choice) => [choice, choice])}
            onChange={(choice) => run(() => set({value: choice}))}
          />
        ) : (
          <input
            id={name}
            class="mono grow"
            spellcheck={false}
            value={typed ?? text}
            onInput={(event) => setTyped(event.currentTarget.value)}
          />
        )}
        {typed !== undefined && typed !== text ? (
          <button class="button primary">Save</button>
        ) : (
          origin && (
            <Button look="quiet" label={`Reset ${name}`} onClick={() => set({unset: true})}>
              Reset
            </Button>
          )
        )}
      </div>
      {refusal && <Problem refusal={refusal} />}
    </form>
  );
}
