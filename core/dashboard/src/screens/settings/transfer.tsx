// Takes the settings to another machine. An import shows what it would change before it changes anything.
import type {JSX} from 'preact';
import {useRef} from 'preact/hooks';
import {call, download} from '../../api/client';
import {counted, sentence} from '../../format';
import {Button} from '../../ui/button';
import {closeDialog, DialogButtons, openDialog} from '../../ui/dialog';
import {Form} from '../../ui/form';
import {Table} from '../../ui/parts';
import {complain, tell} from '../../ui/toast';

interface Imported {
  changes: {project: string | null; key: string; previous: unknown; value: unknown}[];
  unmatched: string[];
  warnings: string[];
}

async function preview(file: File): Promise<void> {
  const bundle = await file.text();
  const {changes, unmatched, warnings} = await call<Imported>('config import', {bundle, dry_run: true});
  async function apply(): Promise<void> {
    const imported = await call<Imported>('config import', {bundle});
    closeDialog();
    tell(`Changed ${counted(imported.changes.length, 'setting')}`);
  }
  openDialog(
    `Import ${file.name}`,
    <Form onSubmit={apply}>
      {unmatched.length > 0 && (
        <p class="notice attention">Left out, since they are no projects here: {unmatched.join(', ')}</p>
      )}
      {warnings.map((text) => (
        <p class="notice attention">{sentence(text)}</p>
      ))}
      {changes.length === 0 ? (
        <p>It would change nothing.</p>
      ) : (
        <Table label="Changes" headings={['For', 'Setting', 'Now', 'Then']}>
          {changes.map(({project, key, previous, value}) => (
            <tr>
              <td>{project || 'This machine'}</td>
              <td class="mono">{key}</td>
              <td class="mono faint">{previous === null ? 'not set' : JSON.stringify(previous)}</td>
              <td class="mono">{JSON.stringify(value)}</td>
            </tr>
          ))}
        </Table>
      )}
      <DialogButtons>{changes.length > 0 && <button class="button primary">Apply</button>}</DialogButtons>
    </Form>,
  );
}

export function Transfer(): JSX.Element {
  const picker = useRef<HTMLInputElement>(null);
  return (
    <>
      <Button icon="download" onClick={() => download('config export', {}, 'drudge-settings.json')}>
        Export
      </Button>
      <Button icon="upload" onClick={() => picker.current?.click()}>
        Import
      </Button>
      <input
        ref={picker}
        type="file"
        accept=".json"
        hidden
        onChange={({currentTarget: input}) => {
          const file = input.files?.[0];
          if (file) preview(file).catch(complain);
          input.value = '';
        }}
      />
    </>
  );
}
