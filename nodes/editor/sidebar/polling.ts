const INTERVAL_MS = 1000;

/** Runs a task once a second, but only while the element is on screen. The task must not reject. */
export function pollWhileVisible(target: JQuery, task: () => Promise<void>): void {
  let isOnScreen = false;
  let isBusy = false;
  const poll = (): void => {
    if (!isOnScreen || document.hidden || isBusy) return;
    isBusy = true;
    void task().finally(() => (isBusy = false));
  };
  const observer = new IntersectionObserver((changes) => {
    isOnScreen = changes.at(-1)?.isIntersecting ?? false;
    poll();
  });
  const timer = window.setInterval(poll, INTERVAL_MS);
  for (const each of target) observer.observe(each);
  target.on('remove', () => {
    observer.disconnect();
    window.clearInterval(timer);
  });
}
