import type {JSX} from 'preact';
import {useQuery} from '../api/query';
import type {Task} from '../api/types';
import {Diff} from '../ui/diff';
import {Loaded} from '../ui/states';

// The diff of the very heads that `task` names, or of the branch as it grows while an agent works.
export function Changes({task, room}: {task: Task; room?: number}): JSX.Element {
  const version = task.status + task.changes.map((change) => change.head).join();
  const query = useQuery<string>(
    'task diff',
    {id: task.id},
    task.status === 'IN_PROGRESS' ? {task: task.id} : {version},
  );
  return <Loaded query={query}>{(patch) => <Diff patch={patch} room={room} />}</Loaded>;
}
