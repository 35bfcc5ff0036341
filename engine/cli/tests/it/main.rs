mod bury;
mod command;
mod compare;
mod draw;
mod exercise;
#[cfg(unix)]
mod export;
mod lesson;
mod limits;
mod link;
mod log;
mod loops;
mod opt;
#[cfg(unix)]
mod output;
mod pastes;
mod reduce;
mod run;
mod trace;
