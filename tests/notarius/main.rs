//! Notarius as a whole, through its library and its binary.

mod incremental;
mod model;
mod prompts;
mod table;
