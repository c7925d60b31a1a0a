//! Cutting a document into pieces that fit a prompt.

mod cuts;
mod excerpt;
pub(crate) mod lines;
mod piece;
mod speech;
mod words;

pub use cuts::{Cuts, Sizes, Span};
pub use excerpt::{Excerpt, Line};
pub use piece::Chunk;
pub use speech::Speech;
pub use words::{Word, WordId};
