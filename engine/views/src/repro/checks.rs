//! Printed IR as FileCheck patterns, in which names are captured as `update_test_checks.py` captures them.

use backedge_reduce::mentions;
use rustc_hash::{FxHashMap, FxHashSet};

/// FileCheck can refer back to only the first groups of a line, and is slow at it where there are many.
const MOST_GROUPS: usize = 5;

/// A variable is defined with a colon after it, which would make one of these a directive.
const DIRECTIVES: [&str; 7] = ["RUN", "XFAIL", "REQUIRES", "UNSUPPORTED", "DEFINE", "ALLOW_RETRIES", "CHECK"];

/// Writes the checks of one module, function by function and then for the hints.
pub(super) struct Checks<'a> {
    /// The names of types, which look like those of values.
    types: FxHashSet<&'a str>,
    /// The lines that define metadata, in order, by the node.
    nodes: Vec<(&'a str, &'a str)>,
    /// The hint nodes that have been met.
    hints: Vec<&'a str>,
    /// The variable of each name that has been captured. Local names are forgotten after their function.
    variables: FxHashMap<&'a str, String>,
    taken: FxHashSet<String>,
    labels: FxHashSet<&'a str>,
}

impl<'a> Checks<'a> {
    /// `output` is a printed module without comments.
    pub fn new(output: &'a str) -> Self {
        let defined = |sigil| {
            let lines = output.lines().filter(move |line: &&str| line.starts_with(sigil));
            lines.filter_map(|line| Some((mentions(line).next()?.text, line)))
        };
        let (types, nodes) = (defined('%').map(|it| it.0).collect(), defined('!').collect());
        let (hints, variables, taken, labels) = Default::default();
        Self { types, nodes, hints, variables, taken, labels }
    }

    /// `lines` go from `define` to `}`. `input` has the lines that the passes were given.
    pub fn function(&mut self, lines: &[&'a str], input: &FxHashSet<&str>) -> String {
        self.variables.retain(|name, _| name.starts_with(['!', '#']));
        self.taken.clear();
        self.labels = lines.iter().filter_map(|line| label_of(line)).collect();
        let name = function_name(lines[0]);
        let parameters = &lines[0][name.span.end + 1..];
        let parameters = &parameters[..closing_bracket(parameters)];
        let mut checks = format!("; CHECK-LABEL: define {{{{[^@]+}}}}{}(\n", literal(name.text));
        checks += &format!("; CHECK-SAME: {})\n", self.pattern(parameters));
        for (&previous, &line) in lines.iter().zip(&lines[1..]).filter(|(_, line)| !line.is_empty()) {
            if let Some(phi) =
                Some(line).filter(|line| !input.contains(line)).and_then(|line| self.new_phi(line, input))
            {
                checks += &phi;
                continue;
            }
            let pattern = match label_of(line) {
                Some(label) => format!("{}:", self.capture(label, ".*", &mut Vec::new())),
                None => self.pattern(line),
            };
            // A hint that should not be there would come at the end.
            let may_have_hint =
                ["br ", "switch ", "indirectbr ", "]", "to label "].iter().any(|it| line.trim_start().starts_with(it));
            let directive = if previous.is_empty() { "CHECK:     " } else { "CHECK-NEXT:" };
            checks += &format!("; {directive}  {pattern}{}\n", if may_have_hint { "{{$}}" } else { "" });
        }
        checks + ";\n"
    }

    /// The order of a phi's inputs means nothing, and for those that a pass has touched LLVM's often differs from ours.
    /// The inputs of which more is known come first, so that the others take what is left.
    fn new_phi(&mut self, line: &'a str, given: &FxHashSet<&str>) -> Option<String> {
        let is_plain = line.split(' ').nth(4) == Some("phi") && !line.contains(['"', '!']);
        let (head, inputs) = line.strip_suffix(" ]").filter(|_| is_plain)?.split_once(" [ ")?;
        let mut inputs = Some(inputs.split(" ], [ ").collect::<Vec<_>>()).filter(|inputs| inputs.len() > 1)?;
        let unknown = |input: &&str| {
            let names = mentions(input).filter(|name| name.text.starts_with('%'));
            names.filter(|name| [name.text, &name.text[1..]].iter().all(|it| !self.variables.contains_key(it))).count()
        };
        tiny_sort::stable::sort_by_key(&mut inputs, unknown);
        let mut checks = format!("; CHECK-NEXT:  {}\n", self.pattern(head));
        let label = |input: &'a str| input.rsplit('%').next().unwrap_or_default();
        let is_ambiguous = inputs.iter().filter(|input| !self.variables.contains_key(label(input))).count() > 1;
        for input in inputs {
            // Where several blocks are yet to come, only the names that the input gave them tell them apart.
            let block = label(input);
            let is_named =
                given.contains(&*format!("{block}:")) && !block.contains('$') && block.parse::<u32>().is_err();
            let block = format!(":{}]]", if is_ambiguous && is_named { block } else { "[^ ]*" });
            // A capture must not run on into the next input.
            let pattern = self.pattern(input).replace(":[^,]*]]", &block).replace(":%.*]]", ":%[^,]*]]");
            checks += &format!("; CHECK-DAG:       [ {pattern} ]\n");
        }
        Some(checks)
    }

    /// The contents of the hints that the functions carry, but for source locations.
    pub fn hints(&mut self) -> String {
        let lines: FxHashMap<_, _> = self.nodes.iter().copied().collect();
        let (mut worklist, mut wanted) = (std::mem::take(&mut self.hints), FxHashSet::default());
        while let Some(node) = worklist.pop() {
            let is_tuple = |line: &&&str| line.contains(" = !{") || line.contains(" = distinct !{");
            if let Some(line) = lines.get(node).filter(is_tuple).filter(|_| wanted.insert(node)) {
                worklist.extend(mentions(line).map(|mention| mention.text));
            }
        }
        let nodes = std::mem::take(&mut self.nodes).into_iter().filter(|node| wanted.contains(node.0));
        nodes.map(|(_, line)| format!("; CHECK: {}\n", self.pattern(line))).collect()
    }

    fn pattern(&mut self, line: &'a str) -> String {
        let (mut pattern, mut end, mut groups) = (String::new(), 0, Vec::new());
        for mention in mentions(line) {
            let (sigil, bare) = mention.text.split_at(1);
            let is_number = bare.bytes().all(|byte| byte.is_ascii_digit());
            let replacement = match sigil {
                "%" if self.labels.contains(bare) => {
                    let is_last = mention.span.end == line.len() && !bare.starts_with('"');
                    format!("%{}", self.capture(bare, if is_last { "[^,]*" } else { ".*" }, &mut groups))
                }
                "%" if !self.types.contains(mention.text) => self.capture(mention.text, "%.*", &mut groups),
                "#" if is_number => self.capture(mention.text, "#[0-9]+", &mut groups),
                "!" if is_number => {
                    self.hints.extend(line[..mention.span.start].ends_with("!llvm.loop ").then_some(mention.text));
                    self.capture(mention.text, "![0-9]+", &mut groups)
                }
                _ => continue,
            };
            pattern.extend([literal(&line[end..mention.span.start]), replacement]);
            end = mention.span.end;
        }
        pattern + &literal(&line[end..])
    }

    /// Defines the variable of `name`, or uses it. `groups` are the names that this line has defined so far.
    fn capture(&mut self, name: &'a str, regex: &str, groups: &mut Vec<&'a str>) -> String {
        match self.variables.get(name) {
            Some(_) if groups.len() > MOST_GROUPS && groups.contains(&name) => format!("{{{{{regex}}}}}"),
            Some(variable) => format!("[[{variable}]]"),
            None => {
                let variable = self.fresh_variable(name);
                groups.push(name);
                self.variables.insert(name, variable.clone());
                format!("[[{variable}:{regex}]]")
            }
        }
    }

    fn fresh_variable(&mut self, name: &str) -> String {
        let bare = name.trim_start_matches(['%', '!', '#']).trim_matches('"');
        let stem = match name.as_bytes()[0] {
            b'#' => return format!("ATTR{bare}"),
            b'!' => return format!("{}{bare}", if self.hints.contains(&name) { "LOOP" } else { "META" }),
            _ if !bare.starts_with(|first: char| first.is_ascii_digit()) => "",
            b'%' => "TMP",
            _ => "BB",
        };
        let mut variable = stem.to_owned() + &bare.replace(|it: char| !it.is_ascii_alphanumeric(), "_").to_uppercase();
        let letters = variable.trim_end_matches(|it: char| it.is_ascii_digit());
        let is_reserved = letters != variable && ["ATTR", "LOOP", "META"].contains(&letters);
        if is_reserved || DIRECTIVES.iter().any(|word| variable.ends_with(word)) {
            variable.push('_');
        }
        while !self.taken.insert(variable.clone()) {
            variable.push('_');
        }
        variable
    }
}

/// The name in a `define` line.
pub(super) fn function_name(line: &str) -> backedge_reduce::Mention<'_> {
    mentions(line).find(|mention| mention.text.starts_with('@')).expect("a definition has a name")
}

pub(super) fn label_of(line: &str) -> Option<&str> {
    line.strip_suffix(':').filter(|_| !line.starts_with(' '))
}

/// The position of the `)` that closes a bracket which was opened before `text`.
fn closing_bracket(text: &str) -> usize {
    let (mut depth, mut is_quoted) = (0, false);
    let is_closing = |byte| {
        is_quoted ^= byte == b'"';
        depth += if is_quoted { 0 } else { i32::from(byte == b'(') - i32::from(byte == b')') };
        depth < 0
    };
    text.bytes().position(is_closing).unwrap_or(text.len())
}

/// `text` as a pattern that matches it, and in which neither lit nor FileCheck sees a directive.
fn literal(text: &str) -> String {
    without_directives(&text.replace("{{", "{{[{][{]}}").replace("[[", "{{\\[\\[}}"), "{{:}}")
}

/// Puts `colon` for each colon that could end a directive, such as `RUN:` or `CHECK-COUNT-2:`.
pub(super) fn without_directives(text: &str, colon: &str) -> String {
    let is_directive = |part: &str| {
        let word =
            part.rsplit(|it: char| !it.is_ascii_uppercase() && !it.is_ascii_digit() && !"-_{}".contains(it)).next();
        word.is_some_and(|word| word.contains(|it: char| it.is_ascii_uppercase()))
    };
    let parts = text.split_inclusive(':').map(|part| match part.strip_suffix(':').filter(|it| is_directive(it)) {
        Some(words) => [words, colon],
        None => [part, ""],
    });
    parts.flatten().collect()
}
