mod diff;
mod form;
mod inputs;
mod picture;
