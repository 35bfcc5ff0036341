mod bury;
mod command;
mod compare;
mod draw;
mod exercise;
mod lesson;
#[cfg(unix)]
mod export;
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
