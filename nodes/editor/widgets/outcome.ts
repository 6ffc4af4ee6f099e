import type { CallOverview } from '../../../src/host/admin-api';
import { t } from '../host/i18n';
import { element } from './elements';

export type Outcome = NonNullable<CallOverview['outcome']> | 'running';

/** How a call ended and how long it took, with a dot in the colour of a node's status. */
export function outcomeView(outcome: Outcome, milliseconds?: number): JQuery {
  const words = [t(`outcomes.${outcome}`)];
  if (milliseconds !== undefined) {
    words.push(
      milliseconds < 1000 ? `${Math.round(milliseconds)} ms` : `${(milliseconds / 1000).toFixed(1)} s`,
    );
  }
  return element('span', 'mcp-outcome', words.join(' · ')).attr('data-outcome', outcome);
}
