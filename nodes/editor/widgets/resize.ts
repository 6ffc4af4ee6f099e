/** Calls the listener when the element is first laid out and whenever its size changes, until it is removed. */
export function onResize(target: JQuery, listener: () => void): void {
  const observer = new ResizeObserver(listener);
  for (const each of target) observer.observe(each);
  target.on('remove', () => observer.disconnect());
}
