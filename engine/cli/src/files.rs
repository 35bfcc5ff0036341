//! Reading and writing the files that the commands name. `-` is the standard stream.

use std::{
    borrow::Cow,
    fs::{self, File},
    io::{self, ErrorKind, Read, Write},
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
    if path == "-" || path == "/dev/stdout" {
        let mut out = io::stdout().lock();
        return Ok(out.write_all(text.as_bytes()).and_then(|()| out.flush())?);
    }
    let write = || match fs::metadata(path) {
        // The shell may have opened a file as this stream, and written to it.
        Ok(_) if ["/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|stream| path.starts_with(stream)) => {
            File::options().append(true).open(path)?.write_all(text.as_bytes())
        }
        Ok(old) if old.is_file() => replace(&fs::canonicalize(path)?, &old, text),
        Ok(_) => fs::write(path, text),
        Err(_) => File::create(path)?.write_all(text.as_bytes()).inspect_err(|_| {
            fs::canonicalize(path).and_then(fs::remove_file).ok();
        }),
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

fn replace(path: &Path, old: &fs::Metadata, text: &str) -> io::Result<()> {
    // Renaming would get round the file's own protection.
    File::options().write(true).open(path)?;
    let mut new = match tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path)) {
        // The folder takes no new file, so there is no safer way.
        Err(error) if error.kind() == ErrorKind::PermissionDenied => return fs::write(path, text),
        new => new?,
    };
    new.as_file_mut().write_all(text.as_bytes())?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root can give a file away, but its group may still be one of ours.
        fchown(&new, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(&new, None, Some(old.gid()))).ok();
    }
    new.as_file().set_permissions(old.permissions())?;
    new.persist(path).map(drop).map_err(io::Error::from)
}
