/**
 * Turns a pasted text of more than `longest` characters into a file if `wants` says so of its first `head`, so that
 * it never reaches the editor.
 */
export function divertPastes(
  longest: number,
  head: number,
  wants: (head: string, isAll: boolean) => boolean,
  open: (file: File) => void,
): void {
  const divert = (event: ClipboardEvent) => {
    const text = event.clipboardData?.getData("text/plain") ?? "";
    if (text.length <= longest || !wants(text.slice(0, head), text.length <= head)) return;
    event.preventDefault();
    event.stopPropagation();
    open(new File([text], "The pasted log"));
  };
  window.addEventListener("paste", divert, { capture: true });
}
