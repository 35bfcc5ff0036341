mod diagnostics;
mod layout;
mod limits;
mod pieces;
mod round_trip;
mod upgrades;
