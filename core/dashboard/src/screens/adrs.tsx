// Architecture decision records that agents have written.
import type {JSX} from 'preact';
import {call} from '../api/client';
import {useQuery} from '../api/query';
import {words} from '../format';
import {address, queryValue, setQuery} from '../router';
import {ProjectPicker, useChosenProject} from '../shell/project_picker';
import {useDraft} from '../store';
import {type Entries, Form, Switcher} from '../ui/form';
import {Markdown} from '../ui/markdown';
import {Badge, Screen, Time} from '../ui/parts';
import {Empty, Loaded} from '../ui/states';

interface Adr {
  id: number;
  task_id: string;
  path: string;
  title: string;
  state: 'pending_review' | 'approved' | 'rejected';
  actor: string;
  reason: string;
  created: number;
  holds_merge: boolean;
}

const tones = {pending_review: 'review', approved: 'good', rejected: 'bad'} as const;

function Text({id}: {id: number}): JSX.Element {
  const query = useQuery<{text: string}>('adr show', {id}, {version: ''});
  return <Loaded query={query}>{({text}) => <Markdown text={text.replace(/^# .*/, '')} />}</Loaded>;
}

function Card({adr}: {adr: Adr}): JSX.Element {
  const [reason, setReason] = useDraft(`adr:${adr.id}`);
  const decide = (entries: Entries): Promise<void> =>
    call(`adr ${entries.text('verdict')}`, {id: adr.id, reason}).then(() => setReason(''));
  return (
    <article class="card stack">
      <header>
        <div class="grow">
          <h2>{adr.title}</h2>
          <small>
            <a href={address('task', adr.task_id)}>{adr.task_id}</a> · {adr.path} · <Time at={adr.created} />
          </small>
        </div>
        {adr.holds_merge && <Badge tone="attention">Holds a merge</Badge>}
        <Badge tone={tones[adr.state]}>{words(adr.state)}</Badge>
      </header>
      <Text id={adr.id} />
      {adr.state !== 'pending_review' ? (
        <p class="faint">
          {words(adr.state)} by {adr.actor}
          {adr.reason && `: ${adr.reason}`}
        </p>
      ) : (
        <Form onSubmit={decide}>
          <textarea
            rows={2}
            aria-label="Your reason"
            placeholder="Your reason, if any"
            value={reason}
            onInput={(event) => setReason(event.currentTarget.value)}
          />
          <div class="row">
            <button class="button primary" name="verdict" value="approve">
              Approve
            </button>
            <button class="button" name="verdict" value="reject">
              Reject
            </button>
          </div>
        </Form>
      )}
    </article>
  );
}

export function Adrs(): JSX.Element {
  const state = queryValue('state', 'pending_review');
  const after = queryValue('after') || undefined;
  const query = useQuery<{adrs: Adr[]; next_after: string | null}>('adr list', {
    project: useChosenProject(),
    state,
    after,
    limit: 20,
  });
  const tools = (
    <>
      <ProjectPicker />
      <Switcher
        label="State"
        value={state}
        onChange={(chosen) => setQuery({state: chosen, after: ''})}
        options={[
          ['pending_review', 'To review'],
          ['approved', 'Approved'],
          ['rejected', 'Rejected'],
        ]}
      />
    </>
  );
  return (
    <Screen
      title="ADRs"
      about="Architecture decisions that agents have recorded in their work."
      tools={tools}
    >
      <Loaded query={query}>
        {({adrs, next_after: next}) => (
          <>
            {adrs.length === 0 && <Empty icon="record" title="There are no such records" />}
            {adrs.map((adr) => (
              <Card key={adr.id} adr={adr} />
            ))}
            {next && (
              <a href={address('adrs', '', {state, project: queryValue('project'), after: next})}>
                Next page
              </a>
            )}
          </>
        )}
      </Loaded>
    </Screen>
  );
}
