mod corpus;
mod edits;
mod mangling;
mod messages;
mod mutations;

/// Valid functions with one instruction to a line.
const SEEDS: [&str; 3] = [include_str!("loops.ll"), include_str!("landing_pads.ll"), include_str!("funclets.ll")];
