//! Permalinks: a whole case in a URL fragment, as `v1.SETTINGS.IR`.
//!
//! The IR is packed apart from the settings so that moving to another step does not compress it again.
//! `docs/links.md` describes the format.

mod caption;
mod compiler_explorer;
mod mode;
mod packing;
mod v1;

use backedge_protocol::{Bookmark, Case, MAX_IR_BYTES, Trial, View};

pub use crate::caption::Caption;
pub use crate::compiler_explorer::compiler_explorer_link;
pub use crate::mode::{Mode, iframe, with_mode};

/// The longest fragment that the page puts in the address bar.
pub const MAX_ADDRESS_LENGTH: usize = 32_000;
/// A file with this ending holds a link, of any length.
pub const CASE_FILE_ENDING: &str = ".backedge";

const VERSION: u32 = 1;
const MAX_SETTINGS_BYTES: usize = 1 << 20;

/// A case, and a place in it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Permalink {
    /// The case, with its pipeline as it was typed.
    pub case: Case,
    /// The pipeline with every option spelled out, which keeps its meaning when defaults change.
    pub expanded_pipeline: String,
    /// Likewise the pipeline of the case's rival.
    pub expanded_rival: String,
    /// The step to open on; by default the first.
    pub bookmark: Option<Bookmark>,
    pub view: View,
    /// What the Run view calls the function with.
    pub trial: Trial,
    pub caption: Caption,
}

/// Why a link cannot be opened.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LinkError {
    #[error("This is not a Backedge link: the part after # should start with v{VERSION}.")]
    NotALink,
    #[error("This link has format version {0}, and this release reads version {VERSION}. Try a newer Backedge.")]
    UnknownVersion(u32),
    #[error("This link is cut off: its end is missing. Chat and mail programs shorten long links; ask for all of it.")]
    CutOff,
    #[error("This link is damaged: some of its characters were changed on the way.")]
    Damaged,
    #[error("This link unpacks to more than the limit of {} MB.", .0 >> 20)]
    TooLarge(usize),
}

/// IR compressed for a link.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PackedIr(String);

impl PackedIr {
    /// Compresses `ir`.
    pub fn new(ir: &str) -> Self {
        Self(packing::pack(ir.as_bytes()))
    }
}

impl Permalink {
    /// The part of the URL after `#`.
    pub fn fragment(&self) -> String {
        self.fragment_with(&PackedIr::new(&self.case.ir))
    }

    /// Like [`Self::fragment`], with `ir` in place of the case's IR.
    pub fn fragment_with(&self, ir: &PackedIr) -> String {
        let settings = serde_json::to_vec(&v1::Settings::of(self)).expect("settings are strings and numbers");
        format!("v{VERSION}.{}.{}", packing::pack(&settings), ir.0)
    }

    /// Reads a whole URL, or its fragment alone.
    pub fn open(url: &str) -> Result<Self, LinkError> {
        let fragment = url.split_once('#').map_or(url, |(_, fragment)| fragment).trim();
        let mut parts = fragment.split('.');
        let version = parts.next().and_then(|tag| tag.strip_prefix('v')?.parse().ok()).ok_or(LinkError::NotALink)?;
        if version != VERSION {
            return Err(LinkError::UnknownVersion(version));
        }
        let (Some(settings), Some(ir)) = (parts.next(), parts.next()) else { return Err(LinkError::CutOff) };
        let settings = packing::unpack(settings, MAX_SETTINGS_BYTES)?;
        let settings: v1::Settings = serde_json::from_str(&settings).map_err(|_| LinkError::Damaged)?;
        Ok(settings.with_ir(packing::unpack(ir, MAX_IR_BYTES)?))
    }
}
