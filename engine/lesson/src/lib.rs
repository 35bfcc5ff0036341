//! Lessons: Markdown files whose paragraphs drive the playground, and state claims that the engine checks.
//!
//! The page, the command line and the tests all read and check them through this crate. `docs/course.md` has the format.

mod check;
mod claim;
mod format;

use backedge_protocol::{CourseReply, CourseRequest};
pub use check::{Llvm, Report, audit, stage};
pub use format::{read, read_contents};

/// Meets a request of the page.
pub fn answer(request: CourseRequest) -> CourseReply {
    match request {
        CourseRequest::ReadContents(text) => CourseReply::Contents(read_contents(&text)),
        CourseRequest::Read(text) => CourseReply::Read(read(&text)),
        // The page shows for itself why a case does not run.
        CourseRequest::Stage(wish) => CourseReply::Staged(stage(&wish.0, &wish.1, None).unwrap_or_default()),
    }
}
