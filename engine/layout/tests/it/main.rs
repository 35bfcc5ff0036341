mod examples;
mod properties;
mod sketch;
