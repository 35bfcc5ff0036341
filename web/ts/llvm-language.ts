// Highlighting for LLVM IR. It goes by shape and position, so it needs no list of opcodes.
import { HighlightStyle, StreamLanguage, type StringStream, syntaxHighlighting } from "@codemirror/language";
import { tags } from "@lezer/highlight";

const TYPE = /^(i\d+|ptr|void|label|half|bfloat|float|double|fp128|x86_fp80|ppc_fp128|metadata|token)$/;
const CONSTANT = /^(true|false|null|none|undef|poison|zeroinitializer)$/;
const CALL_PREFIX = /^(tail|musttail|notail)$/;

interface LineState {
  /** The first word of a line, after any `%name =`, is its opcode or keyword. */
  expectsKeyword: boolean;
}

function token(stream: StringStream, state: LineState): string | null {
  if (stream.sol()) state.expectsKeyword = true;
  if (stream.eatSpace()) return null;
  if (stream.match(/^;.*/)) return "comment";
  if (state.expectsKeyword && stream.match(/^([-\w$.]+|"[^"]*"):/)) return "labelName";
  if (stream.match(/^c?"[^"]*"?/)) return "string";
  if (stream.match(/^%([-\w$.]+|"[^"]*")/)) return null;
  if (stream.match(/^[@$]([-\w$.]+|"[^"]*")/)) return "namespace";
  if (stream.match(/^[!#][-\w$.]*/)) return "meta";
  if (stream.match(/^-?\d[\w.+]*/)) return "number";
  if (!stream.match(/^[A-Za-z_][\w.]*/)) {
    stream.next();
    return null;
  }
  const word = stream.current();
  const isKeyword = state.expectsKeyword;
  state.expectsKeyword = CALL_PREFIX.test(word);
  if (TYPE.test(word)) return "typeName";
  if (CONSTANT.test(word)) return "number";
  return isKeyword ? "keyword" : null;
}

const language = StreamLanguage.define<LineState>({
  name: "llvm",
  startState: () => ({ expectsKeyword: true }),
  token,
  languageData: { commentTokens: { line: ";" } },
});

const classes = HighlightStyle.define([
  { tag: tags.comment, class: "ir-comment" },
  { tag: tags.keyword, class: "ir-keyword" },
  { tag: tags.labelName, class: "ir-label" },
  { tag: tags.meta, class: "ir-metadata" },
  { tag: tags.namespace, class: "ir-global" },
  { tag: [tags.number, tags.string], class: "ir-constant" },
  { tag: tags.typeName, class: "ir-type" },
]);

export const llvm = [language, syntaxHighlighting(classes)];
