mod compare;
mod diff;
mod following;
mod form;
mod inputs;
mod lens;
mod logs;
mod picture;
