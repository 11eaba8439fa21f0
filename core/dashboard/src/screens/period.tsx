// The days and the project that a report is about.
import type {JSX} from 'preact';
import type {Parameters} from '../api/client';
import {queryValue, setQuery} from '../router';
import {ProjectPicker, useChosenProject} from '../shell/project_picker';
import {Switcher} from '../ui/form';

// 0 for all.
export function chosenDays(): number {
  return Number(queryValue('days', '30')) || 0;
}

export function useReportFilter(): Parameters {
  return {project: useChosenProject(), since: chosenDays() ? `${chosenDays()}d` : undefined};
}

export function PeriodPicker(): JSX.Element {
  return (
    <>
      <ProjectPicker />
      <Switcher
        label="Period"
        value={String(chosenDays())}
        onChange={(days) => setQuery({days})}
        options={[
          ['7', '7 days'],
          ['30', '30 days'],
          ['90', '90 days'],
          ['0', 'All'],
        ]}
      />
    </>
  );
}
