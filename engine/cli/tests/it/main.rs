mod command;
mod draw;
mod loops;
mod opt;
mod trace;
