import type {JSX} from 'preact';
import {download} from '../api/client';
import {useQuery} from '../api/query';
import type {Spend} from '../api/types';
import {compact, cost, money, relative, sentence} from '../format';
import {Button} from '../ui/button';
import {DailyChart} from '../ui/chart';
import {Figure, Meter, Panel, Screen} from '../ui/parts';
import {Empty, Loaded} from '../ui/states';
import {chosenDays, PeriodPicker, useReportFilter} from './period';

type Group = Spend & {name: string | null};

interface Report extends Record<'by_project' | 'by_harness' | 'by_model' | 'by_day', Group[]> {
  today: Spend;
  month: Spend;
  total: Spend;
  projection: Spend & {daily_average_usd: number; month_end_usd: number};
  ceilings: {setting: string; project: string | null; spent: number; amount: number; resets_at: number}[];
  warnings: string[];
}

function Shares({title, groups, unnamed}: {title: string; groups: Group[]; unnamed: string}): JSX.Element {
  const sum = groups.reduce((total, group) => total + group.cost_usd, 0) || 1;
  return (
    <Panel title={title}>
      {groups.map((group) => (
        <Meter label={group.name ?? unnamed} value={cost(group)} share={group.cost_usd / sum} />
      ))}
    </Panel>
  );
}

function Spent({report}: {report: Report}): JSX.Element {
  const {today, month, total, projection} = report;
  const tokens = (spend: Spend): string => `${compact(spend.tokens ?? 0)} tokens`;
  const byDay = Object.fromEntries(report.by_day.map((group) => [group.name ?? '', group.cost_usd]));
  return (
    <>
      {report.warnings.map((text) => (
        <p class="notice attention">{sentence(text)}</p>
      ))}
      <div class="figures">
        <Figure label="Today" value={cost(today)} note={tokens(today)} />
        <Figure label="This month" value={cost(month)} note={tokens(month)} />
        <Figure
          label="By the month's end"
          value={cost(projection, projection.month_end_usd)}
          note={`at ${money(projection.daily_average_usd)} a day`}
        />
        <Figure label="In all" value={cost(total)} note={tokens(total)} />
      </div>
      {report.by_day.length === 0 ? (
        <Empty icon="cost" title="Nothing was spent in this period" />
      ) : (
        <>
          <Panel title="Cost by day">
            <DailyChart label="Cost" values={byDay} days={chosenDays()} format={money} />
          </Panel>
          <div class="grid">
            <Shares title="By project" groups={report.by_project} unnamed="Removed" />
            <Shares title="By agent" groups={report.by_harness} unnamed="Unknown" />
            <Shares title="By model" groups={report.by_model} unnamed="Not named" />
          </div>
        </>
      )}
      {report.ceilings.length > 0 && (
        <Panel title="Ceilings">
          {report.ceilings.map(({setting, project, spent, amount, resets_at: resets}) => (
            <Meter
              label={`${project ?? 'All projects'} · ${setting}`}
              value={`${money(spent)} of ${money(amount)}`}
              share={spent / amount}
              tone={spent >= amount ? 'bad' : 'good'}
              note={`Resets ${relative(resets)}`}
            />
          ))}
        </Panel>
      )}
      {total.cost_estimated && <small>~ includes estimates from the price table.</small>}
      {Boolean(total.unpriced_tokens) && <small>+ leaves out the tokens of models that have no price.</small>}
    </>
  );
}

export function Costs(): JSX.Element {
  const filter = useReportFilter();
  const exports = ['csv', 'json'].map((format) => (
    <Button
      icon="download"
      onClick={() => download('cost export', {...filter, format}, `drudge-costs.${format}`)}
    >
      {format.toUpperCase()}
    </Button>
  ));
  return (
    <Screen
      title="Costs"
      tools={
        <>
          <PeriodPicker />
          {exports}
        </>
      }
    >
      <Loaded query={useQuery<Report>('cost', filter)}>{(report) => <Spent report={report} />}</Loaded>
    </Screen>
  );
}
