mod command;
mod draw;
mod loops;
mod trace;
