// CodeMirror writes its rules as the text of a <style> element, which the page's policy forbids. The policy allows
// an empty element, and a script to insert rules into its sheet.
import { StyleModule } from "style-mod";

const element = document.createElement("style");
document.head.prepend(element);
let mounted = "";

// CodeMirror passes all of its modules each time.
StyleModule.mount = (_, modules) => {
  const rules = [modules].flat().map((module) => module.getRules());
  // Inside a block, a rule that is meant for another browser is skipped, not refused.
  const block = `@media all { ${rules.join("\n")} }`;
  if (block === mounted) return;
  if (mounted) element.sheet?.deleteRule(0);
  element.sheet?.insertRule(block);
  mounted = block;
};
