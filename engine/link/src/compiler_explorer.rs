//! A link that opens a case in Compiler Explorer, in its `clientstate` format: JSON, zlib and base64.

use backedge_protocol::Document;
use serde_json::json;

use crate::packing::pack;

const BASE: &str = "https://godbolt.org/clientstate/";
/// The id of the `opt` that is built from LLVM's main branch. Those of releases come and go.
const COMPILER: &str = "opttrunk";
/// Unlike a fragment, this link goes to a server, and many refuse a longer request.
const SAFE_LENGTH: usize = 8000;

/// Replaces the IR that `document` holds by a link to it, with one pane of `opt` for each side.
pub fn compiler_explorer_link(mut document: Document) -> Document {
    let compilers: Vec<_> = document.opt_options.iter().map(|it| json!({ "id": COMPILER, "options": it })).collect();
    let state =
        json!({ "sessions": [{ "id": 1, "language": "llvm", "source": document.text, "compilers": compilers }] });
    document.text = format!("{BASE}{}\n", pack(state.to_string().as_bytes()));
    if document.text.len() > SAFE_LENGTH {
        document
            .notes
            .push(format!("The link has over {SAFE_LENGTH} characters, which may be refused. Reduce the case first."));
    }
    document
}

#[test]
fn the_link_holds_the_source_and_a_compiler_for_each_side() {
    let opt_options = vec!["-passes=gvn".into(), "'-passes=loop(indvars)'".into()];
    let link = compiler_explorer_link(Document { text: "; \"ir\"\n".into(), opt_options, ..Document::default() }).text;
    let state = crate::packing::unpack(link.trim_end().strip_prefix(BASE).unwrap(), 1000).unwrap();
    let session = &serde_json::from_str::<serde_json::Value>(&state).unwrap()["sessions"][0];
    assert_eq!((&session["language"], &session["source"]), (&json!("llvm"), &json!("; \"ir\"\n")));
    assert_eq!(session["compilers"][1], json!({ "id": "opttrunk", "options": "'-passes=loop(indvars)'" }));
}
