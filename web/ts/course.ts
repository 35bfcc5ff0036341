// What the course needs of the browser.

/** The text of a file on this site. It rejects with a sentence that says why there is none. */
export async function fetchText(path: string): Promise<string> {
  const url = URL.parse(path, document.baseURI);
  if (url?.origin !== location.origin) throw "A lesson has to be on the same site as the playground.";
  const response = await fetch(url).catch(() => {
    throw "It could not be downloaded.";
  });
  if (!response.ok) throw response.status === 404 ? "There is no such file." : `The server said ${response.status}.`;
  return response.text();
}

/** Scrolls the lesson so that the current paragraph is in view with the next below it. */
export function showPassage(text: HTMLElement): void {
  const passage = text.querySelector<HTMLElement>(".passage.current");
  const room = Math.max(0, text.clientHeight - (passage?.offsetHeight ?? 0));
  const top = passage?.previousElementSibling?.matches(".passage") ? passage.offsetTop - Math.min(room / 4, 90) : 0;
  text.scrollTo({ top });
  // On a phone the graph may have been scrolled away.
  window.scrollTo({ top: 0 });
}
