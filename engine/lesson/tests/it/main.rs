mod claims;
mod format;
mod shipped;
