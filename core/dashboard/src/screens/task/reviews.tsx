// What other agents made of a Task's work.
import type {JSX} from 'preact';
import {call} from '../../api/client';
import type {Finding, Task} from '../../api/types';
import {words} from '../../format';
import {Button} from '../../ui/button';
import type {Tone} from '../../ui/icon';
import {Markdown} from '../../ui/markdown';
import {Badge, Panel} from '../../ui/parts';
import {Answered} from './pass';

const tones: Record<string, Tone> = {
  blocker: 'bad',
  major: 'bad',
  minor: 'attention',
  praise: 'good',
  met: 'good',
  unmet: 'bad',
  unclear: 'attention',
  approve: 'good',
  request_changes: 'bad',
};

function Mark({name}: {name: string}): JSX.Element {
  return <Badge tone={tones[name]}>{words(name)}</Badge>;
}

function Found({finding}: {finding: Finding}): JSX.Element {
  return (
    <li>
      <Mark name={finding.severity} />
      <div class="grow">
        <strong>{finding.title}</strong>
        <small class="mono">
          {finding.path}
          {finding.line > 0 && `:${finding.line}`}
        </small>
        <Markdown text={`${finding.body}\n\n${finding.suggestion}`} />
      </div>
    </li>
  );
}

export function Reviews({task}: {task: Task}): JSX.Element {
  const {audit, judge, tests, plan} = task.passes;
  const start = (kind: string, text: string): JSX.Element => (
    <Button onClick={() => call(`task ${kind}`, {id: task.id, detach: true})}>{text}</Button>
  );
  return (
    <>
      {tests?.answer && (
        <Panel title="Weakened tests">
          <ul>
            {tests.answer.signs.map(({path, what}) => (
              <li>
                <span class="mono">{path}</span>: {what}
              </li>
            ))}
          </ul>
        </Panel>
      )}
      <Panel title="Audit" tools={start('audit', audit ? 'Audit again' : 'Run an audit')}>
        {!audit ? (
          <p class="faint">An agent reads the diff for bugs, risks and missing tests. It changes nothing.</p>
        ) : (
          <Answered pass={audit}>
            {({recommendation, summary, findings}) => (
              <>
                <div>
                  <Mark name={recommendation} />
                </div>
                <Markdown text={summary} />
                <ul class="lines">
                  {findings.map((finding) => (
                    <Found finding={finding} />
                  ))}
                </ul>
              </>
            )}
          </Answered>
        )}
      </Panel>
      <Panel title="Does it do what was asked?" tools={start('judge', judge ? 'Judge again' : 'Judge it')}>
        {!judge ? (
          <p class="faint">An agent holds the diff against each thing that the task asks for.</p>
        ) : (
          <Answered pass={judge}>
            {({summary, verdicts}) => (
              <>
                <Markdown text={summary} />
                <ul class="lines">
                  {verdicts.map(({term, status, reason}) => (
                    <li>
                      <Mark name={status} />
                      <div class="grow">
                        {term}
                        <small>{reason}</small>
                      </div>
                    </li>
                  ))}
                </ul>
              </>
            )}
          </Answered>
        )}
      </Panel>
      <Panel title="Plan" tools={start('plan', plan ? 'Plan again' : 'Make a plan')}>
        {!plan ? (
          <p class="faint">An agent reads the code, and says how it would go about the task.</p>
        ) : (
          <Answered pass={plan}>{({text}) => <Markdown text={text} />}</Answered>
        )}
      </Panel>
    </>
  );
}
