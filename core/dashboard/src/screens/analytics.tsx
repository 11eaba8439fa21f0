import type {JSX} from 'preact';
import {useQuery} from '../api/query';
import type {Spend} from '../api/types';
import {cost, counted, duration, percent} from '../format';
import {DailyChart} from '../ui/chart';
import {Figure, Panel, Screen, Table} from '../ui/parts';
import {Empty, Loaded} from '../ui/states';
import {chosenDays, PeriodPicker, useReportFilter} from './period';

interface Figures extends Spend {
  name?: string | null;
  tasks: number;
  merged: number;
  retries: number;
  merges_per_day: number;
  merge_rate: number | null;
  p50_seconds_to_merge: number | null;
  p90_seconds_to_merge: number | null;
  cost_per_merge_usd: number | null;
}

interface Report extends Figures, Record<'by_harness' | 'by_model' | 'by_prompt', Figures[]> {
  merges_by_day: Record<string, number>;
}

function perMerge(figures: Figures): string {
  return figures.cost_per_merge_usd === null ? '–' : cost(figures, figures.cost_per_merge_usd);
}

function Comparison({kind, groups}: {kind: string; groups: Figures[]}): JSX.Element {
  return (
    <Table
      label={`By ${kind}`}
      headings={[kind, 'Tasks', 'Merged', 'Merge rate', 'Median time', 'Retries', 'Cost a merge']}
    >
      {groups.map((group) => (
        <tr>
          <td class="main strong">{group.name ?? 'Not named'}</td>
          <td>{group.tasks}</td>
          <td>{group.merged}</td>
          <td>{percent(group.merge_rate)}</td>
          <td>{duration(group.p50_seconds_to_merge)}</td>
          <td>{group.retries}</td>
          <td>{perMerge(group)}</td>
        </tr>
      ))}
    </Table>
  );
}

function Results({report}: {report: Report}): JSX.Element {
  if (report.tasks === 0) return <Empty icon="chart" title="No agent worked on a task in this period" />;
  return (
    <>
      <div class="figures">
        <Figure
          label="Merge rate"
          value={percent(report.merge_rate)}
          note={`${report.merged} merged, of ${counted(report.tasks, 'task')}`}
        />
        <Figure
          label="Merges a day"
          value={report.merges_per_day.toFixed(1)}
          note={`with ${report.retries} retries in all`}
        />
        <Figure
          label="Median time to merge"
          value={duration(report.p50_seconds_to_merge)}
          note={`9 in 10 within ${duration(report.p90_seconds_to_merge)}`}
        />
        <Figure label="Cost a merge" value={perMerge(report)} note={`${cost(report)} in all`} />
      </div>
      <Panel title="Merges by day">
        <DailyChart
          label="Merges"
          values={report.merges_by_day}
          days={chosenDays()}
          format={String}
          steps={[1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 10_000]}
        />
      </Panel>
      <Comparison kind="Agent" groups={report.by_harness} />
      <Comparison kind="Model" groups={report.by_model} />
      <Comparison kind="Prompt" groups={report.by_prompt} />
    </>
  );
}

export function Analytics(): JSX.Element {
  return (
    <Screen title="Analytics" tools={<PeriodPicker />}>
      <Loaded query={useQuery<Report>('analytics', useReportFilter())}>
        {(report) => <Results report={report} />}
      </Loaded>
    </Screen>
  );
}
