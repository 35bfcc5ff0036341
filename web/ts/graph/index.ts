// The graph panes, and what the rest of the page may ask of them.
export { saveGraph } from "./export";
export { LinkedPanes } from "./panes";
export { type Hit, highlight, onHover, onPick, reveal } from "./signals";
