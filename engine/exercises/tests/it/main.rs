mod given;
mod random;
