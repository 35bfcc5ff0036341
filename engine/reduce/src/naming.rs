//! Names for what has only a number. Numbers shift with every cut, so nothing could be known again by them.

use backedge_ir::{Body, Context, InstData, Module, Name, Symbol, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{cuts::with_parameters, insts, mentions};

/// What the numbered blocks and values of one function are now called.
#[derive(Default)]
pub struct Renaming(FxHashMap<String, String>);

impl Renaming {
    /// `text` with each `%5` replaced by its name.
    pub fn apply(&self, text: &str) -> String {
        let (mut renamed, mut end) = (String::new(), 0);
        for mention in mentions(text) {
            if let Some(name) = self.0.get(mention.text) {
                renamed.extend([&text[end..mention.span.start], name]);
                end = mention.span.end;
            }
        }
        renamed + &text[end..]
    }
}

/// Calls the block `%5` `%bb5`, the value `%6` `%v6`, and so on. Gives one renaming for each body.
pub fn name_all(Module { context, bodies }: &mut Module) -> Vec<Renaming> {
    bodies.iter_mut().map(|body| name_in(context, body)).collect()
}

fn name_in(context: &mut Context, body: &mut Body) -> Renaming {
    let (mut taken, mut renaming) = (body.names().collect(), Renaming::default());
    let mut name_of = |body: &Body, value: Value, stem: &str| match body.name(value) {
        Name::Number(number) => {
            let name = fresh_name(context, &mut taken, format!("{stem}{number}"));
            renaming.0.insert(format!("%{number}"), format!("%{}", &context[name]));
            Name::Text(name)
        }
        name => name,
    };
    for block in body.blocks().collect::<Vec<_>>() {
        body.set_block_name(block, name_of(body, block.into(), "bb"));
    }
    for inst in insts(body).collect::<Vec<_>>() {
        body.set_data(inst, InstData { name: name_of(body, inst.into(), "v"), ..body[inst] });
    }
    let parameters: Vec<_> = body.args().map(|arg| (arg, name_of(body, arg.into(), "arg"))).collect();
    if parameters.iter().any(|&(arg, name)| body[arg].name != name) {
        *body = with_parameters(body, &parameters);
    }
    renaming
}

fn fresh_name(context: &mut Context, taken: &mut FxHashSet<Name>, mut text: String) -> Symbol {
    loop {
        let symbol = context.symbols.intern(&text);
        if taken.insert(Name::Text(symbol)) {
            return symbol;
        }
        text.push('_');
    }
}
