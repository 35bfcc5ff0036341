//! Messages as bytes. Page and worker come from one build, so the bytes need no names of fields, nor code to match them.

use serde::{Serialize, de::DeserializeOwned};

/// The bytes of a request or a reply.
pub fn encode(message: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(message).expect("messages are plain data")
}

/// The message that [`encode`] made these bytes of, if it did.
pub fn decode<Message: DeserializeOwned>(bytes: &[u8]) -> Option<Message> {
    postcard::from_bytes(bytes).ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Effect, Finding, Mishap};

    #[test]
    fn a_field_that_json_leaves_out_keeps_its_place() {
        let finding = |mishap| Finding { effect: Effect::Broke, header: "%loop".into(), text: "a word".into(), mishap };
        let findings = vec![finding(None), finding(Some(Mishap::Lost))];
        assert_eq!(decode(&encode(&findings)), Some(findings));
    }
}
