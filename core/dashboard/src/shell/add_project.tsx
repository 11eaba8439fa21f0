import type {JSX} from 'preact';
import {call} from '../api/client';
import {useQuery} from '../api/query';
import {sentence} from '../format';
import {address} from '../router';
import {closeDialog, DialogButtons, openDialog} from '../ui/dialog';
import {type Entries, Field, Form} from '../ui/form';

async function add(entries: Entries): Promise<void> {
  const verify = entries.list('verify', '\n');
  const {project, warnings} = await call<{project: string; warnings: string[]}>('project add', {
    path: entries.text('path'),
    agent: entries.text('agent') || undefined,
    forge: entries.text('forge') || undefined,
    verify: verify.length > 0 ? verify : undefined,
  });
  location.hash = address('project', project);
  if (warnings.length === 0) return closeDialog();
  openDialog(
    `Added ${project}`,
    <>
      {warnings.map((warning) => (
        <p key={warning} class="notice attention">
          {sentence(warning)}
        </p>
      ))}
      <DialogButtons>{null}</DialogButtons>
    </>,
  );
}

function NewProject(): JSX.Element {
  const {data} = useQuery<{plugins: {kind: string; name: string}[]}>('plugin list', {}, {version: ''});
  const options = (kind: string): JSX.Element[] | undefined =>
    data?.plugins
      .filter((plugin) => plugin.kind === kind)
      .map(({name}) => <option key={name}>{name}</option>);
  return (
    <Form onSubmit={add}>
      <Field label="Path" hint="A git repository on the daemon's machine">
        <input name="path" required placeholder="~/code/shop" spellcheck={false} autocapitalize="off" />
      </Field>
      <div class="fields">
        <Field label="Agent">
          <select name="agent">
            <option value="">The default</option>
            {options('agent')}
          </select>
        </Field>
        <Field label="Forge">
          <select name="forge">
            <option value="">None: merge locally</option>
            {options('forge')}
          </select>
        </Field>
      </div>
      <Field label="Checks" hint="One command a line; detected if you leave it empty">
        <textarea name="verify" class="mono" rows={2} placeholder="make test" />
      </Field>
      <DialogButtons>
        <button class="button primary">Add project</button>
      </DialogButtons>
    </Form>
  );
}

export function addProject(): void {
  openDialog('Add a project', <NewProject />);
}
