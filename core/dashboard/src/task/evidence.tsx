// What speaks for and against a change, in one line.
import type {ComponentChildren, JSX} from 'preact';
import {useQuery} from '../api/query';
import type {Pass, Task} from '../api/types';
import {compact, cost, counted, words} from '../format';
import {address} from '../router';
import {Icon, type IconName, type Tone} from '../ui/icon';
import {OutsideLink} from '../ui/parts';

type Look = [IconName, Tone];
const passed: Look = ['passed', 'good'];
const failed: Look = ['failed', 'bad'];
const doubtful: Look = ['alert', 'attention'];
const running: Look = ['half', 'active'];
const absent: Look = ['none', 'plain'];

function Fact({
  look: [icon, tone],
  href,
  children,
}: {
  look: Look;
  href?: string;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <li>
      <Icon name={icon} tone={tone} />
      {href ? <a href={href}>{children}</a> : children}
    </li>
  );
}

function Checks({task}: {task: Task}): JSX.Element {
  const last = task.sessions.findLast((session) => session.kind === 'check' && session.subject !== 'base');
  if (!last) return <Fact look={absent}>No checks ran</Fact>;
  const href = address('task', task.id, {tab: 'log'});
  if (last.outcome === 'working')
    return (
      <Fact look={running} href={href}>
        Checks are running
      </Fact>
    );
  if (last.outcome !== 'finished')
    return (
      <Fact look={failed} href={href}>
        Checks failed
      </Fact>
    );
  return task.changes.every((change) => change.verified) ? (
    <Fact look={passed} href={href}>
      Checks passed
    </Fact>
  ) : (
    <Fact look={doubtful} href={href}>
      Changed since its checks
    </Fact>
  );
}

function PullRequests({task}: {task: Task}): JSX.Element {
  type Pulls = {pull_requests: {url: string; ci: string}[]};
  const {data} = useQuery<Pulls>('pr list', {project: task.project, limit: 0}, {task: task.id});
  const looks: Record<string, Look> = {passed, failed, waiting: running};
  return (
    <>
      {task.pull_requests.map((url) => {
        const ci = data?.pull_requests.find((pull) => pull.url === url)?.ci;
        return (
          <Fact key={url} look={looks[ci ?? ''] ?? ['branch', 'plain']}>
            <OutsideLink href={url}>
              Pull request #{url.split('/').at(-1)}
              {ci && `, CI: ${ci}`}
            </OutsideLink>
          </Fact>
        );
      })}
    </>
  );
}

interface PassProps<Answer> {
  name: string;
  task: Task;
  pass: Pass<Answer> | null;
  verdict: (answer: Answer) => [Look, string];
}

function PassFact<Answer>({name, task, pass, verdict}: PassProps<Answer>): JSX.Element | null {
  if (!pass) return null;
  const [look, text]: [Look, string] =
    pass.state === 'working'
      ? [running, `${name} is running`]
      : !pass.answer
        ? [doubtful, `${name} did not finish`]
        : pass.current
          ? verdict(pass.answer)
          : [absent, `${name} is out of date`];
  return (
    <Fact look={look} href={address('task', task.id, {tab: 'review'})}>
      {text}
    </Fact>
  );
}

export function Evidence({task}: {task: Task}): JSX.Element {
  const {audit, judge, tests} = task.passes;
  return (
    <ul class="evidence">
      <Checks task={task} />
      {task.pull_requests.length > 0 && <PullRequests task={task} />}
      <PassFact
        name="The judge"
        task={task}
        pass={judge}
        verdict={({verdicts}) => {
          const met = verdicts.filter((verdict) => verdict.status === 'met').length;
          return [met === verdicts.length ? passed : doubtful, `${met} of ${verdicts.length} criteria met`];
        }}
      />
      <PassFact
        name="The audit"
        task={task}
        pass={audit}
        verdict={({recommendation, findings}) => [
          recommendation === 'approve' ? passed : doubtful,
          `Audit: ${words(recommendation).toLowerCase()}${findings.length ? `, ${counted(findings.length, 'finding')}` : ''}`,
        ]}
      />
      {!audit && (
        <Fact look={absent} href={address('task', task.id, {tab: 'review'})}>
          Not audited
        </Fact>
      )}
      <PassFact
        name="The test guard"
        task={task}
        pass={tests}
        verdict={() => [doubtful, 'Tests were weakened']}
      />
      <li class="spent">
        {cost(task)} · {compact(task.tokens ?? 0)} tokens
      </li>
    </ul>
  );
}
