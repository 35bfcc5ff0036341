//! Reading and writing the files that the commands name. `-` is the standard stream.

use std::{
    borrow::Cow,
    fs::{self, File},
    io::{self, Read, Write},
    path::Path,
};

use anyhow::{Context, Result, ensure};
use backedge_ir::MAX_TEXT_BYTES;

/// What to call `path` in a message.
pub fn label(path: &Path) -> String {
    if path == "-" { "<stdin>".to_owned() } else { path.display().to_string() }
}

fn bytes_of(path: &Path) -> io::Result<Box<dyn Read>> {
    Ok(if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) })
}

/// Like [`read_text`], but as a stream of UTF-8 of any length.
pub fn open(path: &Path) -> io::Result<impl Read + use<>> {
    let mut decoding = encoding_rs_io::DecodeReaderBytesBuilder::new();
    decoding.encoding(Some(encoding_rs::UTF_8)).bom_override(true).build_with_buffer(bytes_of(path)?, vec![0; 64 << 10])
}

/// The text of `path`, unless it is past the limit on IR. A byte-order mark tells of UTF-16, and invalid bytes become
/// U+FFFD.
pub fn read_text(path: &Path) -> Result<Cow<'static, str>> {
    let read = || {
        let size = fs::metadata(path).map_or(0, |file| file.len().min(MAX_TEXT_BYTES as u64));
        let mut bytes = Vec::with_capacity(size as usize + 1);
        bytes_of(path)?.take(MAX_TEXT_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() <= MAX_TEXT_BYTES, "it is over the limit of {} MB", MAX_TEXT_BYTES >> 20);
        // The input lives as long as the process, so UTF-8 needs no copy.
        Ok(encoding_rs::UTF_8.decode(bytes.leak()).0)
    };
    read().with_context(|| format!("cannot read {}", label(path)))
}

/// Writes all of `text` to `path`, or leaves a file that is there as it was.
pub fn write_text(path: &Path, text: &str) -> Result<()> {
    if path == "-" {
        return Ok(io::stdout().lock().write_all(text.as_bytes())?);
    }
    let write = || match fs::metadata(path) {
        Ok(old) if old.is_file() => {
            let real = fs::canonicalize(path)?;
            let mut new = tempfile::NamedTempFile::new_in(real.parent().unwrap_or(&real))?;
            new.write_all(text.as_bytes())?;
            new.as_file().set_permissions(old.permissions())?;
            new.persist(real).map(drop).map_err(io::Error::from)
        }
        _ => fs::write(path, text),
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
