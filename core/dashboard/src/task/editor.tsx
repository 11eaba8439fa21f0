// The dialogs that add a Task and edit one.
import type {JSX} from 'preact';
import {call, type Parameters} from '../api/client';
import type {Task} from '../api/types';
import {useProjects} from '../shell/context';
import {remembered, useDraft} from '../store';
import {closeDialog, DialogButtons, openDialog} from '../ui/dialog';
import {type Entries, Field, Form} from '../ui/form';
import {tell} from '../ui/toast';

const lastProject = remembered('project');

function fieldsOf(entries: Entries): Parameters {
  return {
    title: entries.text('title'),
    description: entries.text('description'),
    priority: Number(entries.text('priority')),
    tags: entries.list('tags'),
    depends_on: entries.list('depends_on'),
  };
}

function Details({task}: {task?: Task}): JSX.Element {
  return (
    <div class="fields">
      <Field label="Priority">
        <select name="priority">
          {['First', 'Normal', 'Last'].map((name, index) => (
            <option key={name} value={index + 1} selected={index + 1 === (task?.priority ?? 2)}>
              {name}
            </option>
          ))}
        </select>
      </Field>
      <Field label="Labels">
        <input name="tags" placeholder="bug, api" defaultValue={task?.tags.join(', ')} />
      </Field>
      <Field label="Depends on">
        <input name="depends_on" placeholder="T-1, T-2" defaultValue={task?.depends_on.join(', ')} />
      </Field>
    </div>
  );
}

function NewTask(): JSX.Element {
  const projects = useProjects();
  const [title, setTitle] = useDraft('title');
  const [description, setDescription] = useDraft('description');
  const project = (projects.find(({name}) => name === lastProject.value) ?? projects[0])?.name;

  async function add(entries: Entries): Promise<void> {
    const queue = entries.text('to') === 'queue';
    const added = await call<{task_id: string}>('task add', {
      ...fieldsOf(entries),
      project: entries.text('project'),
      queue,
    });
    setTitle('');
    setDescription('');
    closeDialog();
    tell(`Added ${added.task_id} to the ${queue ? 'queue' : 'inbox'}`);
  }

  return (
    <Form onSubmit={add}>
      <Field label="Title">
        <input name="title" required value={title} onInput={(event) => setTitle(event.currentTarget.value)} />
      </Field>
      <Field label="Description" hint="What the agent should know, in Markdown">
        <textarea
          name="description"
          rows={6}
          value={description}
          onInput={(event) => setDescription(event.currentTarget.value)}
        />
      </Field>
      <Field label="Project">
        <select
          name="project"
          value={project}
          onChange={(event) => lastProject.set(event.currentTarget.value)}
        >
          {projects.map(({name}) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      </Field>
      <Details />
      <DialogButtons>
        <button class="button primary">Add to inbox</button>
        <button class="button" name="to" value="queue">
          Add and queue
        </button>
      </DialogButtons>
    </Form>
  );
}

export function addTask(project?: string): void {
  if (project) lastProject.set(project);
  openDialog('New task', <NewTask />);
}

export function editTask(task: Task): void {
  const save = (entries: Entries): Promise<void> =>
    call('task edit', {...fieldsOf(entries), id: task.id}).then(closeDialog);
  openDialog(
    `Edit ${task.id}`,
    <Form onSubmit={save}>
      <Field label="Title">
        <input name="title" required defaultValue={task.title} />
      </Field>
      <Field label="Description">
        <textarea name="description" rows={8} defaultValue={task.description} />
      </Field>
      <Details task={task} />
      <DialogButtons>
        <button class="button primary">Save</button>
      </DialogButtons>
    </Form>,
  );
}
