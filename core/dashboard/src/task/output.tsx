// What a Session printed, with the end of its commands' logs.
import type {JSX} from 'preact';
import {useState} from 'preact/hooks';
import {useQuery} from '../api/query';
import {Loaded} from '../ui/states';

const longestShown = 20_000;

interface Props {
  id: string;
  session: number;
}

function Printed({id, session}: Props): JSX.Element {
  const query = useQuery<string>('task runlog', {id, session}, {version: ''});
  return (
    <Loaded query={query}>
      {(text) => (
        <pre class="output" tabIndex={0}>
          {text.slice(-longestShown)}
        </pre>
      )}
    </Loaded>
  );
}

export function Output(props: Props): JSX.Element {
  const [open, setOpen] = useState(false);
  return (
    <details class="more-output" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>What it printed</summary>
      {open && <Printed {...props} />}
    </details>
  );
}
