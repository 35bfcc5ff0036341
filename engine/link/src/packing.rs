//! Text as zlib in URL-safe base64. The zlib trailer is what tells a whole part from a cut-off or damaged one.

use base64::Engine;
use base64::alphabet::URL_SAFE;
use base64::engine::general_purpose::{GeneralPurpose, NO_PAD};
use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};

use crate::LinkError;

/// A cut can fall inside a byte; it is for the inflater to notice that the end is missing.
const BASE64: GeneralPurpose = GeneralPurpose::new(&URL_SAFE, NO_PAD.with_decode_allow_trailing_bits(true));
const COMPRESSION_LEVEL: u8 = 7;

pub(crate) fn pack(bytes: &[u8]) -> String {
    BASE64.encode(compress_to_vec_zlib(bytes, COMPRESSION_LEVEL))
}

pub(crate) fn unpack(part: &str, limit: usize) -> Result<String, LinkError> {
    let compressed = BASE64.decode(part).map_err(|error| match error {
        base64::DecodeError::InvalidLength(_) => LinkError::CutOff,
        _ => LinkError::Damaged,
    })?;
    let bytes = decompress_to_vec_zlib_with_limit(&compressed, limit).map_err(|error| match error.status {
        TINFLStatus::FailedCannotMakeProgress | TINFLStatus::NeedsMoreInput => LinkError::CutOff,
        TINFLStatus::HasMoreOutput => LinkError::TooLarge(limit),
        _ => LinkError::Damaged,
    })?;
    String::from_utf8(bytes).map_err(|_| LinkError::Damaged)
}
