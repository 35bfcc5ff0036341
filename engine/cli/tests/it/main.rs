mod command;
mod compare;
mod draw;
mod link;
mod loops;
mod opt;
mod run;
mod trace;
