// The prompts' templates: their text, their versions, and what changed between those.
import type {JSX} from 'preact';
import {call} from '../api/client';
import {useQuery} from '../api/query';
import {counted, sentence, words} from '../format';
import {queryValue, setQuery} from '../router';
import {ProjectPicker, useChosenProject} from '../shell/project_picker';
import {useDraft} from '../store';
import {Button} from '../ui/button';
import {closeDialog, DialogButtons, openDialog} from '../ui/dialog';
import {Diff} from '../ui/diff';
import {type Entries, Form, Switcher} from '../ui/form';
import {Badge, Panel, Screen, Time} from '../ui/parts';
import {Loaded} from '../ui/states';
import {tell} from '../ui/toast';

type Named = {project?: string; name: string};

interface Prompt {
  name: string;
  purpose: string;
  number: number;
  file: string | null;
  text: string;
  placeholders: string[];
}

interface Version {
  number: number;
  actor: string;
  note: string;
  created: number | null;
  sessions: number;
  current: boolean;
}

function Editor({named, prompt}: {named: Named; prompt: Prompt}): JSX.Element {
  // A draft names the version that it began from, so that it overwrites nobody's later edit.
  const [stored, store] = useDraft(`prompt:${named.project ?? ''}:${named.name}`);
  const draft = stored
    ? (JSON.parse(stored) as {text: string; after: number})
    : {text: prompt.text, after: prompt.number};
  async function save(entries: Entries): Promise<void> {
    await call('prompt edit', {...named, ...draft, note: entries.text('note')});
    store('');
    tell(`Saved the ${named.name} prompt`, 'sessions that start from now on use it');
  }
  return (
    <Form onSubmit={save}>
      <p class="faint">{sentence(prompt.purpose)}</p>
      {prompt.file && <p class="notice">It comes from {prompt.file}, so change it there.</p>}
      <textarea
        class="mono"
        rows={20}
        aria-label="Template"
        spellcheck={false}
        readOnly={prompt.file !== null}
        value={draft.text}
        onInput={(event) => store(JSON.stringify({...draft, text: event.currentTarget.value}))}
      />
      <div class="row">
        {prompt.placeholders.map((name) => (
          <code key={name}>{`{{${name}}}`}</code>
        ))}
      </div>
      <div class="row">
        <input
          key={prompt.number}
          class="grow"
          name="note"
          aria-label="Note"
          placeholder="What changed, and why"
        />
        <button class="button primary" disabled={draft.text === prompt.text}>
          Save a version
        </button>
        {stored && (
          <Button look="quiet" onClick={() => store('')}>
            Discard
          </Button>
        )}
      </div>
    </Form>
  );
}

function Difference({
  named,
  version,
  before,
}: {
  named: Named;
  version: Version;
  before?: Version;
}): JSX.Element {
  const range = before ? {from: String(before.number), to: String(version.number)} : {from: '0'};
  const query = useQuery<string>('prompt diff', {...named, ...range}, {version: ''});
  const restore = (): Promise<void> =>
    call('prompt restore', {...named, version: String(version.number)}).then(closeDialog);
  return (
    <>
      <p class="faint">{before ? 'What this version changed:' : 'How the prompt in use differs from it:'}</p>
      <Loaded query={query}>{(patch) => <Diff patch={patch} />}</Loaded>
      <DialogButtons>
        {!version.current && (
          <Button look="primary" onClick={restore}>
            Restore this version
          </Button>
        )}
      </DialogButtons>
    </>
  );
}

function Versions({named}: {named: Named}): JSX.Element {
  const query = useQuery<{versions: Version[]}>('prompt history', {...named, limit: 0});
  return (
    <Loaded query={query}>
      {({versions}) => (
        <ul class="lines">
          {versions.map((version, index) => {
            const title = version.number === 0 ? 'Built in' : `Version ${version.number}`;
            const show = (): void =>
              openDialog(title, <Difference named={named} version={version} before={versions[index + 1]} />);
            return (
              <li key={version.number}>
                <div class="grow">
                  <strong>{title}</strong> {version.current && <Badge tone="good">In use</Badge>}
                  <p>{version.note}</p>
                  <small>
                    {version.created !== null && (
                      <>
                        {version.actor}, <Time at={version.created} /> ·{' '}
                      </>
                    )}
                    {counted(version.sessions, 'session')}
                  </small>
                </div>
                <Button look="quiet" label={`Diff of ${title}`} onClick={show}>
                  Diff
                </Button>
              </li>
            );
          })}
        </ul>
      )}
    </Loaded>
  );
}

export function Prompts(): JSX.Element {
  const project = useChosenProject(true);
  const named = {project, name: queryValue('name', 'implement')};
  const all = useQuery<{prompts: Prompt[]}>('prompt list', {project}).data?.prompts ?? [];
  const shown = useQuery<Prompt>('prompt show', named);
  return (
    <Screen title="Prompts" tools={<ProjectPicker one />}>
      <Switcher
        look="tabs"
        label="Prompt"
        value={named.name}
        options={all.map(({name}) => [name, words(name)])}
        onChange={(name) => setQuery({name})}
      />
      <Loaded query={shown}>
        {(prompt) => (
          <div class="split">
            <Editor named={named} prompt={prompt} />
            <Panel title="Versions">
              <Versions named={named} />
            </Panel>
          </div>
        )}
      </Loaded>
    </Screen>
  );
}
