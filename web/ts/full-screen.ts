/** Enters or leaves full screen, where the browser allows it. A presentation works in a window too. */
export function fillScreen(isOn: boolean): void {
  // The control that asked is about to be hidden, and would keep the keys to itself.
  if (isOn && document.activeElement instanceof HTMLElement) document.activeElement.blur();
  if (isOn) document.documentElement.requestFullscreen?.().catch(() => {});
  else if (document.fullscreenElement) document.exitFullscreen().catch(() => {});
}
