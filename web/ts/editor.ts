import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { highlightSelectionMatches, searchKeymap } from "@codemirror/search";
import { EditorState, type Extension, type Range, StateEffect, StateField } from "@codemirror/state";
import {
  Decoration,
  type DecorationSet,
  EditorView,
  keymap,
  lineNumbers,
  placeholder,
  type ViewUpdate,
} from "@codemirror/view";
import "./editor-styles";
import { llvm } from "./llvm-language";

/** Past this many characters, copying the text out on every key would make typing lag. */
const LARGE_TEXT = 200_000;
const LARGE_TEXT_DELAY_MS = 400;

/** Decorations that last until they are set anew, or the text changes. */
class Marks {
  private readonly effect = StateEffect.define<DecorationSet>();
  readonly field = StateField.define<DecorationSet>({
    create: () => Decoration.none,
    update: (marks, { effects, docChanged }) =>
      effects.find((effect) => effect.is(this.effect))?.value ?? (docChanged ? Decoration.none : marks),
    provide: (field) => EditorView.decorations.from(field),
  });

  set(view: EditorView, marks: Range<Decoration>[], ...effects: StateEffect<unknown>[]): void {
    if (marks.length === 0 && view.state.field(this.field).size === 0) return;
    view.dispatch({ effects: [this.effect.of(Decoration.set(marks, true)), ...effects] });
  }
}

/** The line of the selected block or instruction. */
const selected = new Marks();
const error = new Marks();

/** The IR editor. Lines and columns count from 1. */
export class Editor {
  private readonly view: EditorView;
  private readonly extensions: Extension;
  private pendingReport: number | undefined;
  /** The function that was last brought into view, if the text has not been replaced since. */
  private revealed: string | undefined;
  private isFreshlyPasted = false;

  constructor(
    parent: HTMLElement,
    private readonly onChange: (text: string) => void,
    onPick: (line: number) => void,
  ) {
    const pick = ({ state }: EditorView) => {
      if (state.selection.main.empty) onPick(state.doc.lineAt(state.selection.main.head).number);
      return true;
    };
    this.extensions = [
      llvm,
      lineNumbers(),
      selected.field,
      error.field,
      history(),
      bracketMatching(),
      highlightSelectionMatches({ wholeWords: true }),
      placeholder("Paste LLVM IR, or drop a .ll file"),
      keymap.of([{ key: "Alt-Enter", run: pick }, ...defaultKeymap, ...historyKeymap, ...searchKeymap]),
      EditorView.contentAttributes.of({ "aria-label": "LLVM IR", tabindex: "0" }),
      // The page opens a dropped file as a new case; CodeMirror would insert it into this one.
      EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length) }),
      // There is no click event if the highlighter redraws the word while the button is down.
      EditorView.domEventObservers({ mouseup: (event, view) => void (event.button === 0 && pick(view)) }),
      EditorView.updateListener.of((update) => update.docChanged && this.changed(update)),
    ];
    this.view = new EditorView({ parent, extensions: this.extensions });
    // The last keys of a large text must reach its draft before anything takes the text's place.
    this.view.contentDOM.addEventListener("blur", () => this.pendingReport && this.report());
    addEventListener("beforeunload", () => this.pendingReport && this.report(), { capture: true });
  }

  /** Starts afresh on another text. */
  open(text: string): void {
    this.cancelReport();
    this.revealed = undefined;
    this.view.setState(EditorState.create({ doc: text, extensions: this.extensions }));
  }

  /** Changes the text as an edit that the user can undo. */
  replace(text: string): void {
    this.view.dispatch({ changes: { from: 0, to: this.view.state.doc.length, insert: text } });
  }

  markError(line: number, column: number, message: string): void {
    const from = this.offset(line, column);
    const { from: start, to: end } = this.view.state.doc.lineAt(from);
    const length = /^[%@!#]?[-\w$.]+|^\S/.exec(this.view.state.sliceDoc(from, end))?.[0].length;
    const word = length ? [Decoration.mark({ class: "fault" }).range(from, from + length)] : [];
    error.set(this.view, [Decoration.line({ class: "faulty", attributes: { title: message } }).range(start), ...word]);
  }

  clearError(): void {
    error.set(this.view, []);
  }

  /** Marks one line, or none, without moving the cursor or the focus. */
  markLine(line: number | undefined, scrolls: boolean): void {
    const starts = line === undefined ? [] : [this.offset(line, 1)];
    const marks = starts.map((from) => Decoration.line({ class: "selected" }).range(from));
    const scrolling = starts.map((from) => EditorView.scrollIntoView(from, { yMargin: 60, xMargin: 60 }));
    selected.set(this.view, marks, ...(scrolls ? scrolling : []));
  }

  goTo(line: number, column: number): void {
    const anchor = this.offset(line, column);
    this.view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
    this.view.focus();
  }

  /** Brings a newly chosen function to the top, unless the user is working in the text or can already see it. */
  revealFunction(name: string): void {
    const isWanted = this.isFreshlyPasted || (name !== this.revealed && !this.view.hasFocus);
    const movesCursor = this.isFreshlyPasted;
    [this.revealed, this.isFreshlyPasted] = [name, false];
    if (!isWanted) return;
    let from = 0;
    for (const line of this.view.state.doc.iterLines()) {
      if (line.startsWith("define") && (line.includes(`@${name}(`) || line.includes(`@"${name}"(`))) {
        const { scrollTop, clientHeight } = this.view.scrollDOM;
        const below = this.view.lineBlockAt(from).top - scrollTop;
        if (below < 0 || below > clientHeight / 2) {
          const selection = movesCursor ? { anchor: from } : undefined;
          this.view.dispatch({ selection, effects: EditorView.scrollIntoView(from, { y: "start" }) });
        }
        return;
      }
      from += line.length + 1;
    }
  }

  private changed({ transactions, changes, state }: ViewUpdate): void {
    let inserted = 0;
    changes.iterChangedRanges((_, __, from, to) => {
      inserted += to - from;
    });
    this.isFreshlyPasted = transactions.some((it) => it.isUserEvent("input.paste")) && inserted > state.doc.length / 2;
    this.cancelReport();
    if (this.view.state.doc.length < LARGE_TEXT) this.report();
    else this.pendingReport = window.setTimeout(() => this.report(), LARGE_TEXT_DELAY_MS);
  }

  private report(): void {
    this.cancelReport();
    this.onChange(this.view.state.doc.toString());
  }

  private cancelReport(): void {
    clearTimeout(this.pendingReport);
    this.pendingReport = undefined;
  }

  private offset(line: number, column: number): number {
    const { doc } = this.view.state;
    const { from, to } = doc.line(Math.min(Math.max(line, 1), doc.lines));
    return Math.min(from + Math.max(column, 1) - 1, to);
  }
}
