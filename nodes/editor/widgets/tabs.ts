import { t } from '../host/i18n';
import { RED } from '../host/red';
import { element } from './elements';
import { onResize } from './resize';

export interface TabBar {
  show(name: string): void;
  /** Marks the tabs whose panes contain something that fits the selector. */
  markPanesWith(selector: string): void;
}

/** Puts Node-RED's tabs above the `<section data-tab>` children of a container. */
export function addTabs(container: JQuery): TabBar {
  const panes = container.children('[data-tab]');
  const names = panes.toArray().map((pane) => pane.dataset.tab ?? '');
  const paneOf = (name: string): JQuery => panes.filter(`[data-tab="${name}"]`);
  const list = element('ul');
  const bar = element('div', 'mcp-tabs').append(list).insertBefore(panes.first());
  const linkOf = (name: string): JQuery => list.find(`a[href="#${name}"]`);
  const tabs = RED.tabs.create({
    element: list,
    onchange: ({ id }) => {
      panes.hide();
      paneOf(id).show();
    },
  });
  for (const name of names) {
    tabs.addTab({ id: name, label: t(`tabs.${name}`) });
    // The widget itself listens only to the mouse.
    linkOf(name).on('click', () => tabs.activateTab(name));
  }
  onResize(bar, () => tabs.resize());
  return {
    show: (name) => tabs.activateTab(name),
    markPanesWith: (selector) => {
      for (const name of names)
        linkOf(name).toggleClass('mcp-tab-invalid', paneOf(name).has(selector).length > 0);
    },
  };
}
