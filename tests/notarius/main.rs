//! Notarius as a whole, through its library and its binary.

mod prompts;
